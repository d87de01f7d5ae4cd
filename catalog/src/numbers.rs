//! Lists of numbers, as in `0-3,8`, and the bit fields that they describe.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::name::excerpt;

/// A decimal number, or a hexadecimal one after `0x`.
pub fn parse_number(text: &str) -> Option<u64> {
    let text = text.trim();
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => text.parse().ok(),
    }
}

/// Ranges of numbers, in the order given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct NumberList(Vec<(u32, u32)>);

impl NumberList {
    /// No list needs a larger number, and the limit bounds the cost of walking one.
    pub const LARGEST: u32 = 0xffff;

    pub fn contains(&self, number: u32) -> bool {
        self.0
            .iter()
            .any(|&(first, last)| (first..=last).contains(&number))
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.0.iter().flat_map(|&(first, last)| first..=last)
    }

    pub fn first(&self) -> Option<u32> {
        self.iter().next()
    }

    /// The numbers below 64, as bits.
    pub fn mask(&self) -> u64 {
        let from = |bit: u32| u64::MAX.checked_shl(bit).unwrap_or(0);
        self.0.iter().fold(0, |mask, &(first, last)| {
            mask | from(first) & !from(last.saturating_add(1))
        })
    }

    /// Gathers the listed bits of `word`, the first listed becoming bit 0.
    pub fn extract(&self, word: u64) -> u64 {
        let bits = self.iter().take(64).enumerate();
        bits.fold(0, |value, (place, bit)| {
            value | (word.checked_shr(bit).unwrap_or(0) & 1) << place
        })
    }

    /// Spreads `value` over the listed bits, if it fits.
    pub fn deposit(&self, mut value: u64) -> Option<u64> {
        let mut word = 0;
        for bit in self.iter().take(64) {
            word |= (value & 1).checked_shl(bit)?;
            value >>= 1;
        }
        (value == 0).then_some(word)
    }
}

impl FromIterator<u32> for NumberList {
    fn from_iter<I: IntoIterator<Item = u32>>(numbers: I) -> Self {
        let mut ranges: Vec<(u32, u32)> = Vec::new();
        for number in numbers {
            match ranges.last_mut() {
                Some((_, last)) if last.checked_add(1) == Some(number) => *last = number,
                _ => ranges.push((number, number)),
            }
        }
        Self(ranges)
    }
}

impl FromStr for NumberList {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let parse = |end: &str| {
                parse_number(end)?
                    .try_into()
                    .ok()
                    .filter(|&n: &u32| n <= Self::LARGEST)
            };
            parse(first)
                .zip(parse(last))
                .filter(|(first, last)| first <= last)
                .ok_or_else(|| {
                    format!(
                        "`{}` is not a number or a rising range; write a list as in 0-3,8",
                        excerpt(part)
                    )
                })
        };
        text.split(',')
            .filter(|part| !part.trim().is_empty())
            .map(range)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl TryFrom<String> for NumberList {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<NumberList> for String {
    fn from(list: NumberList) -> Self {
        list.to_string()
    }
}

impl fmt::Display for NumberList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, &(first, last)) in self.0.iter().enumerate() {
            write!(f, "{}{first}", if index == 0 { "" } else { "," })?;
            if last > first {
                write!(f, "-{last}")?;
            }
        }
        Ok(())
    }
}

/// perf_event's `config`, `config1` and `config2`.
pub type Config = [u64; 3];

/// Where a field of an event sits, written as the kernel does: `config:0-7,32-35`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Field {
    word: usize,
    bits: NumberList,
}

const WORDS: [&str; 3] = ["config", "config1", "config2"];

impl Field {
    /// The field that is a whole word, if `name` is one.
    pub fn whole_word(name: &str) -> Option<Self> {
        let word = WORDS
            .iter()
            .position(|word| word.eq_ignore_ascii_case(name))?;
        Some(Self {
            word,
            bits: NumberList(vec![(0, 63)]),
        })
    }

    pub fn width(&self) -> usize {
        self.bits.iter().count()
    }

    pub fn get(&self, config: &Config) -> u64 {
        self.bits.extract(config[self.word])
    }

    /// Replaces the field in `config`; false if `value` is too wide for it.
    pub fn set(&self, config: &mut Config, value: u64) -> bool {
        let placed = self.bits.deposit(value);
        placed
            .map(|placed| config[self.word] = config[self.word] & !self.bits.mask() | placed)
            .is_some()
    }
}

impl TryFrom<String> for Field {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let invalid = || {
            format!(
                "`{}` is not a field; write it as in config:0-7",
                excerpt(&text)
            )
        };
        let (word, bits) = text.trim().split_once(':').ok_or_else(invalid)?;
        Ok(Self {
            bits: bits.parse()?,
            ..Self::whole_word(word).ok_or_else(invalid)?
        })
    }
}

impl From<Field> for String {
    fn from(field: Field) -> Self {
        format!("{}:{}", WORDS[field.word], field.bits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_field_takes_the_high_bits_in_its_second_range() {
        let event = Field::try_from("config:0-7,32-35".to_owned()).unwrap();
        let mut config = [0xff00, 0, 0];
        assert!(event.set(&mut config, 0x1c7));
        assert_eq!(config[0], 0x1_0000_ffc7);
        assert_eq!(event.get(&config), 0x1c7);
        assert!(!event.set(&mut config, 0x1000));
    }

    #[test]
    fn a_mask_has_the_listed_bits_below_64() {
        let mask = |list: &str| list.parse::<NumberList>().unwrap().mask();
        assert_eq!(
            ["", "0,4-6", "0-63", "62-70,100"].map(mask),
            [0, 0x71, u64::MAX, 3 << 62]
        );
    }

    #[test]
    fn lists_read_and_print() {
        assert_eq!(
            "0-2, 0x10\n"
                .parse::<NumberList>()
                .unwrap()
                .iter()
                .collect::<Vec<_>>(),
            [0, 1, 2, 16]
        );
        assert_eq!(
            [1, 2, 3, 7].into_iter().collect::<NumberList>().to_string(),
            "1-3,7"
        );
        for bad in ["3-1", "a", "0-99999999999", "-1"] {
            assert!(bad.parse::<NumberList>().is_err(), "{bad}");
        }
    }
}
