//! The sentence on what limits a row.

use pmctop_core::derive::{Frame, Grouping, Level};
use pmctop_core::plan::{Detail, MachineCatalog, ProfileRequest, Request, Target};
use pmctop_core::source::demo::{Activity, Scene};
use pmctop_core::verdict::{Verdict, Verdicts, unknown_levels};

use crate::{Run, rows_at, select, value, view};

const THRASHING: Activity = Activity {
    load: 0.9,
    memory: 0.9,
    branchy: 0.05,
    frontend: 0.05,
    fp: 0.0,
};

fn judge(run: &Run, frame: &Frame, row: usize) -> Option<Verdict> {
    Verdicts::new(&MachineCatalog::new(&run.catalog, &run.host.machine, None)).judge(frame, row)
}

fn machine_verdict(family: &str, activity: Activity) -> Option<Verdict> {
    let mut run = Run::demo(family, None, Scene::Steady(activity));
    let frame = run.frame(&view("overview"), Grouping::Everywhere);
    judge(&run, &frame, 0)
}

#[test]
fn it_opens_with_the_largest_class_and_names_the_worst_l3() {
    let mut run = Run::demo("zen4", Some(64), Scene::Story);
    let frame = run.frame(&view("overview"), Grouping::Everywhere);
    let l3 = Scene::thrashing_cpu(&run.host.machine).l3.unwrap();
    let row = rows_at(&frame, Level::L3)[l3 as usize];
    let (share, missed) = (
        100.0 * value(&frame, 0, "backend_bound"),
        100.0 - 100.0 * value(&frame, row, "l3_hitrate"),
    );
    let verdict = judge(&run, &frame, 0).unwrap();
    assert_eq!(
        verdict.sentence,
        format!("Back-end bound, {share:.0}%: L3 {l3} has an L3 miss rate of {missed:.0}%.")
    );
    assert_eq!(
        (verdict.culprit, verdict.next_view.as_deref()),
        (Some(row), Some("memory"))
    );
}

#[test]
fn without_top_down_it_uses_mpki() {
    assert!(
        machine_verdict("zen2", THRASHING)
            .unwrap()
            .sentence
            .starts_with("Memory heavy, ")
    );
    let branchy = machine_verdict(
        "piledriver",
        Activity {
            memory: 0.1,
            branchy: 0.9,
            ..THRASHING
        },
    )
    .unwrap();
    assert_eq!(
        (&*branchy.metric, branchy.next_view.as_deref()),
        ("branch_mpki", Some("branches"))
    );
}

#[test]
fn the_memory_view_answers_yes_or_no() {
    let verdict = |cpus, scene| {
        let mut run = Run::demo("zen2", Some(cpus), scene);
        let frame = run.frame(&view("memory"), Grouping::Everywhere);
        (value(&frame, 0, "l3_mpki"), judge(&run, &frame, 0))
    };
    let yes = verdict(16, Scene::Steady(THRASHING)).1.unwrap();
    assert!(
        yes.sentence.starts_with("Memory heavy, ") && yes.next_view.is_none(),
        "{yes}"
    );
    let no = verdict(
        16,
        Scene::Steady(Activity {
            memory: 0.0,
            ..THRASHING
        }),
    )
    .1
    .unwrap();
    assert!(no.sentence.starts_with("Not memory heavy, "), "{no}");
    // One L3 of 32 thrashes, which the total hides.
    let (total, of_total) = verdict(256, Scene::Story);
    assert!(total < 3.0 && of_total.is_none(), "{total}: {of_total:?}");
}

#[test]
fn a_hybrid_is_judged_by_its_busiest_type() {
    assert!(
        machine_verdict("alderlake", THRASHING)
            .unwrap()
            .sentence
            .contains("% on the P-cores")
    );
}

#[test]
fn it_is_silent_on_an_idle_machine_and_on_too_few_classes() {
    assert_eq!(
        machine_verdict(
            "haswell",
            Activity {
                load: 0.02,
                ..THRASHING
            }
        ),
        None
    );
    let mut run = Run::demo("haswell", None, Scene::Steady(THRASHING));
    let frame = run.frame(&select("retiring", ""), Grouping::Everywhere);
    assert_eq!(judge(&run, &frame, 0), None);
}

#[test]
fn it_is_silent_on_thin_or_impossible_values() {
    let mut run = Run::demo("zen4", Some(2), Scene::Steady(THRASHING));
    let samples = run.samples(
        &select(
            "frontend_bound bad_speculation backend_bound retiring smt_contention",
            "",
        ),
        1,
    );
    let verdict_after = |change: &dyn Fn(&mut pmctop_core::sample::Sample)| {
        let mut later = samples[1].clone();
        change(&mut later);
        judge(
            &run,
            pmctop_core::derive::Deriver::new(Grouping::Everywhere)
                .derive(&samples[0], &later)
                .unwrap(),
            0,
        )
    };
    assert!(verdict_after(&|_| ()).is_some());
    assert_eq!(
        verdict_after(&|sample| sample
            .readings
            .iter_mut()
            .for_each(|reading| reading.enabled *= 20)),
        None
    );
    assert_eq!(
        verdict_after(&|sample| sample
            .totals
            .iter_mut()
            .step_by(2)
            .for_each(|total| *total *= 50)),
        None
    );
}

#[test]
fn a_misspelt_level_loads_with_a_warning() {
    let mut catalog = pmctop_core::catalog::Catalog::for_family("zen4").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.yaml");
    let rules = "verdicts:
  mine:
    metric: ipc
    clues: [{metric: ipc, above: 1, at: L3}, {metric: ipc, above: 1, at: sockt}]
";
    std::fs::write(&path, rules).unwrap();
    catalog.load(&[path]).unwrap();
    let warnings = unknown_levels(&catalog.files);
    assert_eq!(warnings.len(), 1, "{warnings:?}");
    assert!(
        warnings[0].ends_with("`sockt`; did you mean `socket`?"),
        "{warnings:?}"
    );
}

#[test]
fn it_names_the_code_with_the_most_of_the_event_or_else_of_the_time() {
    for (family, view_name, event, words) in [
        ("icelake", "overview", "l3_misses", "L3 misses"),
        ("zen4", "overview", "backend_slots", "back-end stalls"),
        ("zen4", "system", "task_clock", "time"),
    ] {
        let request = Request {
            target: Target::Processes(vec![4121]),
            profile: Some(ProfileRequest::new(Detail::Functions)),
            ..view(view_name)
        };
        let mut run = Run::demo(family, None, Scene::Story);
        let frame = run.frame(&request, Grouping::By(Level::Function));
        let verdict = judge(&run, &frame, 0).unwrap();
        let (_, ending) = verdict.sentence.split_once("`lookup` has ").unwrap();
        let (share, rest) = ending.split_once('%').unwrap();
        assert_eq!(rest, format!(" of the {words}."));
        let of_total = value(&frame, verdict.culprit.unwrap(), event) / value(&frame, 0, event);
        assert!((share.parse::<f64>().unwrap() - 100.0 * of_total).abs() < 1.0);
    }
}

#[test]
fn a_function_that_is_sampled_alone_is_not_blamed_for_the_total() {
    let mut profile = ProfileRequest::new(Detail::Lines);
    profile.only_in.function = Some("score".to_owned());
    let request = Request {
        target: Target::Processes(vec![4121]),
        profile: Some(profile),
        ..view("overview")
    };
    let mut run = Run::demo("zen4", None, Scene::Story);
    let frame = run.frame(&request, Grouping::Everywhere);
    let of_total = judge(&run, &frame, 0).unwrap().sentence;
    assert!(!of_total.contains('`'), "{of_total}");
    let of_function = judge(&run, &frame, rows_at(&frame, Level::Function)[0]).unwrap();
    assert!(of_function.sentence.contains("`rank.c:19` has"));
}

/// Each view that the verdicts lead to from `first`, with its sentence if it has one.
fn chain(family: &str, activity: Activity, first: &str) -> Vec<(String, String)> {
    let mut run = Run::demo(family, Some(8), Scene::Steady(activity));
    let mut chain: Vec<(String, String)> = Vec::new();
    let mut next = Some(first.to_owned());
    while let Some(name) = next {
        assert!(
            chain.iter().all(|(seen, _)| *seen != name),
            "{family} goes round: {chain:?}"
        );
        let mut request = view(&name);
        request.selection.tree.depth = (name == "tree").then_some(2);
        let frame = run.frame(&request, Grouping::Everywhere);
        let verdict = judge(&run, &frame, 0);
        next = verdict
            .as_ref()
            .and_then(|verdict| verdict.next_view.clone());
        chain.push((name, verdict.map(|own| own.sentence).unwrap_or_default()));
    }
    chain
}

#[test]
fn the_verdicts_lead_on_and_agree() {
    let starved = Activity {
        memory: 0.05,
        frontend: 0.9,
        ..THRASHING
    };
    for family in [
        "zen4",
        "skylake",
        "icelake-sp",
        "alderlake-n",
        "neoverse-v3",
    ] {
        let views = |chain: &[(String, String)]| -> Vec<String> {
            chain.iter().map(|(view, _)| view.clone()).collect()
        };
        let of_memory = chain(family, THRASHING, "topdown");
        assert_eq!(views(&of_memory)[..2], ["topdown", "tree"], "{of_memory:?}");
        assert!(
            of_memory[0].1.starts_with("Back-end bound"),
            "{of_memory:?}"
        );
        assert!(of_memory[1].1.contains(": backend_bound"), "{of_memory:?}");
        if family != "alderlake-n" {
            // Of these, only Skylake has the view of memory stalls.
            let has_stalls = family == "skylake";
            assert_eq!(
                views(&of_memory)[2..],
                ["l2", "l3", "memory", "memory-stalls"][..3 + usize::from(has_stalls)],
                "{of_memory:?}"
            );
            assert!(of_memory[4].1.starts_with("Memory heavy"), "{of_memory:?}");
        }
        let of_fetch = chain(family, starved, "topdown2");
        let says = "Front-end bound, most of all by fetch latency";
        assert!(of_fetch[0].1.starts_with(says), "{family}: {of_fetch:?}");
        assert!(["fetch", "l1"].contains(&&*of_fetch[1].0), "{of_fetch:?}");
    }
}

#[test]
fn retiring_is_not_called_well_while_the_tree_has_a_bottleneck() {
    let computing = Activity {
        memory: 0.05,
        fp: 0.9,
        ..THRASHING
    };
    let chain = chain("sapphirerapids", computing, "overview");
    let [(_, overview), (next, tree), ..] = &chain[..] else {
        panic!("{chain:?}");
    };
    assert!(overview.starts_with("Retiring"), "{chain:?}");
    assert!(overview.contains("the back end still loses"), "{chain:?}");
    assert!(next == "tree" && tree.starts_with("Bottleneck: backend_bound"));
}

#[test]
fn a_cpu_with_only_stalls_leads_on_from_them() {
    let starved = Activity {
        memory: 0.05,
        frontend: 0.9,
        ..THRASHING
    };
    for (view, says) in [
        ("overview", "Front-end stalls in"),
        ("tree", "Bottleneck: frontend_stalled"),
    ] {
        let chain = chain("neoverse-n1", starved, view);
        assert!(chain[0].1.starts_with(says), "{chain:?}");
        assert_eq!(chain[1].0, "l1");
    }
}
