//! A control's value, as users write it and as registers hold it.

use super::{Control, Form};
use crate::name::{clean, excerpt};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    On,
    Off,
    /// Without the zeros that pad it.
    Text(Vec<u8>),
}

impl Value {
    pub fn parse(control: &Control, text: &str) -> Result<Self, String> {
        let refuse = |rule: &str| {
            Err(format!(
                "{} takes {rule}, not `{}`",
                control.name,
                excerpt(text)
            ))
        };
        match control.place().form {
            Form::Switch { .. } if text.trim().eq_ignore_ascii_case("on") => Ok(Self::On),
            Form::Switch { .. } if text.trim().eq_ignore_ascii_case("off") => Ok(Self::Off),
            Form::Switch { .. } => refuse("on or off"),
            Form::Text { registers } => {
                let most = 8 * usize::from(registers) - 1;
                match (1..=most).contains(&text.len())
                    && text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
                {
                    true => Ok(Self::Text(text.into())),
                    false => refuse(&format!("1 to {most} printable ASCII characters")),
                }
            }
        }
    }

    /// As it would be typed.
    pub fn plain(&self) -> String {
        match self {
            Self::On => "on".to_owned(),
            Self::Off => "off".to_owned(),
            Self::Text(bytes) => clean(&String::from_utf8_lossy(bytes)),
        }
    }

    pub fn decode(form: Form, words: &[u64]) -> Self {
        match form {
            Form::Switch { bit, set_means_on } => {
                if words.iter().any(|word| word >> bit & 1 == 1) == set_means_on {
                    Self::On
                } else {
                    Self::Off
                }
            }
            Form::Text { .. } => {
                let mut bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
                while bytes.pop_if(|byte| *byte == 0).is_some() {}
                Self::Text(bytes)
            }
        }
    }

    /// The control's bits in the `nth` of its registers.
    pub fn encode(&self, form: Form, nth: usize) -> u64 {
        match (self, form) {
            (Self::Text(bytes), Form::Text { .. }) => {
                u64::from_le_bytes(std::array::from_fn(|byte| {
                    bytes.get(8 * nth + byte).copied().unwrap_or(0)
                }))
            }
            (_, Form::Switch { bit, set_means_on }) => {
                u64::from((*self == Self::On) == set_means_on) << bit
            }
            (_, Form::Text { .. }) => 0,
        }
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::On | Self::Off => f.write_str(&self.plain()),
            // In quotes, so that names which differ only in their padding do not read alike.
            Self::Text(_) => write!(f, "\"{}\"", self.plain()),
        }
    }
}
