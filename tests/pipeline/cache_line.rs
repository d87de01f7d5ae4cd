//! Arm's lines differ by model, so its bandwidths follow the system's size or are not shown.

use pmctop_catalog::namespace::Conditions;
use pmctop_catalog::program::Program;
use pmctop_core::catalog::Catalog;

fn miss_bandwidth(cache_line: Option<u32>) -> Program {
    let catalog = Catalog::for_family("arm").unwrap();
    let conditions = Conditions {
        cache_line,
        ..Conditions::default()
    };
    catalog
        .names("all")
        .compile("l3_miss_bandwidth", conditions)
        .unwrap()
}

#[test]
fn one_miss_a_second_moves_one_line() {
    for bytes in [64, 256] {
        assert_eq!(
            miss_bandwidth(Some(bytes)).evaluate(&mut Vec::new(), |_| 1.0),
            f64::from(bytes)
        );
    }
}

#[test]
fn an_unknown_size_is_not_guessed() {
    assert_eq!(miss_bandwidth(None).inputs, ["cache_line", "l3_misses"]);
}
