//! A vendor's name selects the vendor's event, never a binding that puts a threshold on it.

use std::collections::HashMap;

use pmctop_core::catalog::built_in;

use crate::definitions_of;

#[test]
fn names_with_histograms_keep_their_plain_encoding() {
    for (family, name, config) in [
        ("haswell", "INST_RETIRED.ANY_P", 0xc0),
        ("haswell", "UOPS_ISSUED.ANY", 0x010e),
        ("skylake", "IDQ.DSB_UOPS", 0x0879),
        ("zen2", "ex_ret_cops", 0xc1),
    ] {
        definitions_of(family, &[], |definitions| {
            let event = definitions.resolvers[0].resolve_name(name).unwrap();
            assert_eq!(event.config, Some([config, 0, 0]), "{family}: {name}");
        });
    }
}

#[test]
fn no_vendor_name_has_two_encodings() {
    for hardware in built_in().all_hardware() {
        definitions_of(&hardware.full_name(), &[], |definitions| {
            for resolver in &definitions.resolvers {
                let mut configs = HashMap::new();
                for (name, event, _) in resolver.names.events() {
                    let Ok(resolved) = resolver.resolve_name(name) else {
                        continue;
                    };
                    if let Some(vendor) = resolver.vendor_name(event) {
                        let first = *configs.entry(vendor).or_insert(resolved.config);
                        assert_eq!(
                            first, resolved.config,
                            "{}: {vendor} as {name}",
                            hardware.name
                        );
                    }
                }
            }
        });
    }
}
