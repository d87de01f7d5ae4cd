use pmctop::{Error, Scope, Setup};

use crate::work::{Pages, assert_faults, cost_of};

fn faults() -> Setup {
    Setup::new().events("page-faults")
}

#[track_caller]
fn usage<T: std::fmt::Debug>(outcome: pmctop::Result<T>) -> String {
    match outcome {
        Err(Error::Usage(message)) => message,
        other => panic!("{other:?} is not a usage error"),
    }
}

#[test]
#[ignore = "needs perf_event, which some systems give only to root"]
fn root_a_region_counts_only_its_own_faults() {
    let mut counters = faults().events("task-clock,ms").open().unwrap();
    for count in [1000, 300] {
        let (before, inside, after) = (Pages::new(500), Pages::new(count), Pages::new(500));
        before.touch();
        counters.start().unwrap();
        inside.touch();
        counters.stop().unwrap();
        after.touch();
        let report = counters.report().unwrap();
        assert_faults(report.get("PAGE_FAULTS"), count as u32);
        assert!((report.get("ms").unwrap() - 1e3 * report.seconds()).abs() < 1e-6);
        let exact = format!(" {} ", report.get("page-faults").unwrap());
        assert!(
            report.to_string().replace(',', "").contains(&exact),
            "{report}"
        );
        let json: serde_json::Value = serde_json::from_str(&report.to_json()).unwrap();
        assert_eq!(
            json["rows"][0]["counts"]["page-faults"].as_f64(),
            report.get("page-faults").ok()
        );
        assert_eq!(report.to_csv().lines().count(), 2);
    }
}

#[test]
#[ignore = "needs perf_event, which some systems give only to root"]
fn root_each_side_is_one_read_and_no_allocation() {
    let mut counters = faults()
        .events("task-clock,minor-faults,major-faults")
        .open()
        .unwrap();
    assert_eq!(cost_of(|| counters.start().unwrap()), (0, 1));
    assert_eq!(cost_of(|| counters.stop().unwrap()), (0, 1));
    assert_ne!(cost_of(|| drop(counters.report())).0, 0);
}

#[test]
#[ignore = "needs perf_event, which some systems give only to root"]
fn root_children_count_only_when_asked_for() {
    let mut both =
        [Scope::Thread, Scope::ThreadAndChildren].map(|s| faults().scope(s).open().unwrap());
    both.iter_mut()
        .for_each(|counters| counters.start().unwrap());
    std::thread::spawn(|| Pages::new(2000).touch())
        .join()
        .unwrap();
    both.iter_mut()
        .for_each(|counters| counters.stop().unwrap());
    let [alone, family] =
        both.map(|counters| counters.report().unwrap().get("page-faults").unwrap());
    assert!(
        alone < 200.0 && (2000.0..2200.0).contains(&family),
        "{alone} and {family}"
    );
}

#[test]
#[ignore = "needs root"]
fn root_all_cpus_add_up_to_the_total() {
    let setup = faults().scope(Scope::AllCpus);
    let (mut counters, pages) = (setup.open().unwrap(), Pages::new(1000));
    let ((), report) = counters.measure(|| pages.touch()).unwrap();
    let cpus = setup.hardware().unwrap().cpus().into_iter();
    let sum: f64 = cpus
        .map(|cpu| {
            report
                .value_on_cpu(cpu, "page-faults")
                .unwrap()
                .get()
                .unwrap()
        })
        .sum();
    assert!(
        sum >= 1000.0 && (sum - report.get("page-faults").unwrap()).abs() < 0.5,
        "{report}"
    );
    assert!(usage(report.value_on_cpu(99_999, "page-faults")).contains("no CPU 99999"));
}

#[test]
#[ignore = "needs perf_event, which some systems give only to root"]
fn root_definitions_come_from_code_and_from_files() {
    let folder = tempfile::tempdir().unwrap();
    let (yaml, csv) = (
        folder.path().join("own.yaml"),
        folder.path().join("own.csv"),
    );
    std::fs::write(&yaml, "metrics:\n  doubled: 2 * page_faults\n").unwrap();
    // PERF_COUNT_SW_PAGE_FAULTS is 2 and PERF_COUNT_SW_PAGE_FAULTS_MIN is 5, of type 1.
    std::fs::write(&csv, "from_table,0x2,0x0,1\n").unwrap();
    let setup = Setup::new()
        .load(yaml)
        .load(csv)
        .define_metric("sum", "doubled + soft + from_table");
    let setup = setup
        .define_event("soft", "software/config=5/")
        .metrics("sum");
    let pages = Pages::new(1000);
    let ((), report) = setup.open().unwrap().measure(|| pages.touch()).unwrap();
    assert_faults(report.get("sum").map(|sum| sum / 4.0), 1000);

    let hardware = setup.hardware().unwrap();
    assert!(
        hardware.events().contains(&"soft".to_owned())
            && hardware.metrics().contains(&"sum".to_owned())
    );
    assert!(hardware.views().contains(&"system".to_owned()));
    hardware.check("sum").and(hardware.check("soft")).unwrap();
    assert!(matches!(
        hardware.check("busy_time"),
        Err(Error::Unavailable(_))
    ));

    let mistake = faults()
        .define_metric("bad", "1 + page_fualts")
        .open()
        .unwrap_err();
    assert!(
        matches!(mistake, Error::Definitions(_)) && mistake.to_string().contains("page_fualts")
    );
}

#[test]
#[ignore = "needs perf_event, which some systems give only to root"]
fn root_what_is_not_counted_is_an_error_and_not_zero() {
    let ((), report) = faults()
        .events("busy_time")
        .open()
        .unwrap()
        .measure(|| ())
        .unwrap();
    assert!(matches!(
        report.get("busy_time"),
        Err(Error::Unavailable(_))
    ));
    let value = report.value("busy_time").unwrap();
    assert!(value.number.is_none() && value.remark.unwrap().contains("whole CPUs"));
    assert!(usage(report.get("page-fault")).contains("did you mean `page-faults`"));
    assert!(usage(Setup::new().events("page-fualts").open()).contains("unknown event"));
    usage(report.value_on_cpu(0, "page-faults"));
}

#[test]
#[ignore = "needs perf_event, which some systems give only to root"]
fn root_calls_out_of_order_or_on_another_thread_are_refused() {
    let mut counters = faults().open().unwrap();
    usage(counters.stop());
    usage(counters.report());
    counters.measure(|| ()).unwrap();
    counters.start().unwrap();
    usage(counters.report());
    assert!(usage(std::thread::spawn(move || counters.stop()).join().unwrap()).contains("thread"));
}
