use pmctop::{Regions, Setup};

use crate::work::{Pages, assert_faults, cost_of};

fn regions() -> Regions {
    Setup::new()
        .events("page-faults,task-clock")
        .regions()
        .unwrap()
}

#[test]
#[ignore = "needs perf_event, which some systems give only to root"]
fn root_regions_add_up_over_calls_and_over_live_and_ended_threads() {
    let regions = regions();
    let work = || {
        let mut thread = regions.thread().unwrap();
        for _ in 0..2 {
            let [outer, inner, between] = [100, 400, 300].map(Pages::new);
            thread.start("outer").unwrap();
            outer.touch();
            thread.measure("inner", || inner.touch()).unwrap();
            thread.stop("outer").unwrap();
            between.touch();
        }
        thread
    };
    std::thread::scope(|scope| {
        [(); 2]
            .map(|()| scope.spawn(work))
            .map(|t| drop(t.join().unwrap()))
    });
    let mut live = work();
    live.start("unfinished").unwrap();
    for _ in 0..2 {
        let [inner, outer] = &regions.report().unwrap()[..] else {
            panic!("there should be two regions")
        };
        assert_eq!((&*inner.name, inner.calls, inner.threads), ("inner", 6, 3));
        assert_faults(inner.report.get("page-faults"), 2400);
        assert_faults(
            outer.report.get("page-faults").map(|faults| faults / 3.0),
            1000,
        );
        assert!(outer.report.seconds() > inner.report.seconds());
        assert!(
            outer
                .to_string()
                .starts_with("outer: 6 calls on 3 threads\n")
        );
    }
}

#[test]
#[ignore = "needs perf_event, which some systems give only to root"]
fn root_a_known_name_costs_one_read_a_side_and_no_allocation() {
    let mut thread = regions().thread().unwrap();
    thread.measure("known", || ()).unwrap();
    assert_eq!(cost_of(|| thread.start("known").unwrap()), (0, 1));
    assert_eq!(cost_of(|| thread.stop("known").unwrap()), (0, 1));
}

#[test]
#[ignore = "needs perf_event, which some systems give only to root"]
fn root_mistakes_and_panics_add_no_call() {
    let regions = regions();
    let mut thread = regions.thread().unwrap();
    assert!(thread.stop("a").is_err());
    let panicking = std::panic::AssertUnwindSafe(|| thread.measure("a", || panic!("on purpose")));
    assert!(std::panic::catch_unwind(panicking).is_err());
    thread.start("a").unwrap();
    assert!(thread.start("a").is_err());
    thread.stop("a").unwrap();
    assert!(thread.stop("a").is_err());
    assert_eq!(regions.report().unwrap()[0].calls, 1);
    assert!(Setup::new().metrics("no_such_metric").regions().is_err());
}
