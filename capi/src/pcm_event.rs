//! Turns Intel PCM's event strings into ours.

use crate::boundary::{Failure, Outcome, usage};

const FIELDS: [&str; 10] = [
    "event",
    "umask",
    "edge",
    "any",
    "inv",
    "cmask",
    "in_tx",
    "in_tx_cp",
    "pc",
    "offcore_rsp",
];

/// The fields of a string such as `cpu/umask=0x01,event=0x05,name=X/`, as they go between our slashes.
///
/// PCM differs from perf: slashes separate fields as commas do, `cpu` may be left out, a later
/// field replaces an earlier, and `offcore_rsp` is hexadecimal with or without `0x`.
pub fn fields(string: &str) -> Outcome<String> {
    let string = string.to_ascii_lowercase();
    let parts = string
        .split('/')
        .filter(|part| !part.trim_start().starts_with("cpu"));
    let mut values = [None; FIELDS.len()];
    for term in parts.flat_map(|part| part.split(',')).map(str::trim) {
        let (name, value) = match term.split_once('=') {
            Some(pair) => pair,
            None if matches!(term, "edge" | "inv" | "any") => (term, "1"),
            None => (term, ""),
        };
        if term.is_empty() || name == "name" {
            continue;
        }
        let Some(field) = FIELDS.iter().position(|field| *field == name) else {
            return Err(is_not(term, "one of PCM's fields"));
        };
        let is_hex = value.starts_with("0x") || name == "offcore_rsp";
        let digits = value.strip_prefix("0x").unwrap_or(value);
        let Ok(number) = u64::from_str_radix(digits, if is_hex { 16 } else { 10 }) else {
            return Err(is_not(term, "a field with a number"));
        };
        values[field] = Some(number);
    }
    if values[0].is_none() {
        return Err(usage(
            "the string has no `event=`, as in cpu/umask=0x01,event=0x0e/",
        ));
    }
    let mut fields = Vec::new();
    for (name, value) in FIELDS.into_iter().zip(values) {
        let value = value.unwrap_or(0);
        // A field that is 0 is left out, as this CPU may not have it.
        if name == "event" || value != 0 {
            fields.push(format!("{name}={value:#x}"));
        }
    }
    Ok(fields.join(","))
}

fn is_not(term: &str, what: &str) -> Failure {
    let start: String = term.chars().take(60).collect();
    usage(format!("{start:?} is not {what}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pcms_forms_are_understood() {
        for (string, expected) in [
            (
                "cpu/umask=0x01,event=0x05,name=MISALIGN_MEM_REF.LOADS/",
                "event=0x5,umask=0x1",
            ),
            ("umask=16,event=0xD1", "event=0xd1,umask=0x10"),
            (
                "cpu/event=1/event=0x0e,edge,cmask=1,inv=1,any=0/",
                "event=0xe,edge=0x1,inv=0x1,cmask=0x1",
            ),
            (
                "cpu/event=0xb7,umask=1,offcore_rsp=10001/",
                "event=0xb7,umask=0x1,offcore_rsp=0x10001",
            ),
        ] {
            assert_eq!(fields(string).unwrap(), expected);
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for string in [
            "",
            "cpu//",
            "umask=1",
            "event=",
            "event=c0",
            "event=-1",
            "event=1,x=1",
            "event=1/u",
            "event",
        ] {
            assert!(fields(string).is_err(), "{string}");
        }
    }
}
