//! The parsers that we wrote take any text without a panic, and point inside it.

use pmctop_catalog::numbers::NumberList;
use pmctop_catalog::program::{Meaning, Program};
use pmctop_catalog::{formula, spec};
use proptest::prelude::*;

use crate::common::seeded;

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn formulas(text in r"(min|if|time|a|b\.c|1|\.5|1e9|1e999|é|[-+*/<>=!(), ]){0,24}") {
        match formula::parse(&text) {
            Ok(_) => {
                let program = Program::compile(&text, &|_| Meaning::Input).unwrap();
                let mut stack = Vec::new();
                program.evaluate(&mut stack, |_| 2.0);
                prop_assert!(stack.is_empty());
            }
            Err(mistake) => prop_assert!(text.get(mistake.span.clone()).is_some() && mistake.in_file("f", &text).0.contains('^')),
        }
    }

    #[test]
    fn event_lists(text in r"(cpu|event|name|0x1f|99999999999999999999|r1c|u|é|[/=,:{} ]){0,20}") {
        match spec::parse_list(&text) {
            Ok(sets) => prop_assert!(sets.iter().flatten().all(|spec| spec::parse(spec.text).is_ok_and(|again| again.form == spec.form))),
            Err(mistake) => prop_assert!(text.get(mistake.span).is_some()),
        }
    }

    #[test]
    fn cpu_lists(text in r"(0x|[0-9]{1,6}|é|[-, ]){0,10}") {
        if let Ok(list) = text.parse::<NumberList>() {
            prop_assert_eq!(list.to_string().parse::<NumberList>(), Ok(list));
        }
    }
}
