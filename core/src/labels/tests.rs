use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use unicode_width::UnicodeWidthStr;

use super::*;

const UID: &str = "5ea2c401-7b1e-4c55-9d30-6f0a8c1d2e3b";

fn id(number: u32) -> String {
    format!("{number:064x}")
}

/// A machine whose kubelet, Docker and Podman have one container each, and a user who has another.
fn machine() -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    let podman = |number, name| format!(r#"[{{"id":"{}","names":["{name}"]}}]"#, id(number));
    for (path, text) in [
        (
            format!("var/log/containers/web-7d9f_shop_side-car-{}.log", id(1)),
            String::new(),
        ),
        (format!("var/log/pods/shop_web-7d9f_{UID}/x"), String::new()),
        (
            "etc/docker/daemon.json".to_owned(),
            r#"{"data-root": "/srv/docker"}"#.to_owned(),
        ),
        (
            format!("srv/docker/containers/{}/config.v2.json", id(2)),
            r#"{"State": {"Name": "no"}, "Name": "/cache"}"#.to_owned(),
        ),
        (
            "var/lib/containers/storage/overlay-containers/volatile-containers.json".to_owned(),
            podman(3, "build"),
        ),
        (
            "etc/passwd".to_owned(),
            "root:x:0:0::/root:/bin/sh\nu:x:1000:1000::/home/u:/bin/sh\n".to_owned(),
        ),
        (
            "home/u/.local/share/containers/storage/overlay-containers/containers.json".to_owned(),
            podman(4, "toolbox"),
        ),
    ] {
        let path = root.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    root
}

#[test]
fn a_cgroup_is_labelled_as_its_runtime_names_it() {
    let root = machine();
    let labels = CgroupLabels::new(&Sysfs::at(root.path()));
    let slice = format!("kubepods-burstable-pod{}.slice", UID.replace('-', "_"));
    let session = "/user.slice/user-1000.slice/user@1000.service";
    let mut cases = vec![
        ("/system.slice/cron.service", "cron.service"),
        ("/system.slice/udevd.service/udev", "udevd.service/udev"),
        (r"/system.slice/a\x2db@1.service", "a-b@1.service"),
        ("SESSION/app.slice/dbus.service", "user@1000/dbus.service"),
        ("/jobs/17", "/jobs/17"),
        ("/", "/"),
        ("/kubepods.slice/SLICE", "shop/web-7d9f"),
        (
            "/kubepods.slice/SLICE/cri-containerd-ID1.scope",
            "shop/web-7d9f/side-car",
        ),
        (
            "/kubepods.slice/SLICE/crio-ID1.scope/container",
            "shop/web-7d9f/side-car",
        ),
        (
            "/kubepods.slice/SLICE/crio-conmon-ID1.scope",
            "shop/web-7d9f/side-car/conmon",
        ),
        ("/kubepods/burstable/podUID/ID1", "shop/web-7d9f/side-car"),
        (
            "/system.slice/SLICE:cri-containerd:ID1",
            "shop/web-7d9f/side-car",
        ),
        ("/kubepods/podUID/ID9", "shop/web-7d9f/000000000000"),
        ("/docker/ID9", "container 000000000000"),
    ];
    // Only Linux opens the files that hold these names.
    if pmctop_drivers::IS_LINUX {
        cases.extend([
            ("/system.slice/docker-ID2.scope", "cache"),
            (
                "/docker/ID2/system.slice/cron.service",
                "cache/cron.service",
            ),
            ("/machine.slice/libpod-ID3.scope/container", "build"),
            ("SESSION/user.slice/libpod-ID4.scope", "toolbox"),
        ]);
    }
    for (pattern, expected) in cases {
        let mut path = pattern.replace("SESSION", session).replace("SLICE", &slice);
        path = path.replace("UID", UID);
        for number in 1..=9 {
            path = path.replace(&format!("ID{number}"), &id(number));
        }
        let label = labels.of(&path);
        assert_eq!(label.text, expected, "{path}");
        assert_eq!(label.is_final, !pattern.contains("ID9"), "{path}");
    }
}

#[test]
fn a_whole_label_outranks_a_short_form() {
    let labelled = [
        ("web", "/docker/a"),
        ("web", "/docker/a/container"),
        ("shop/one/web", "/pods/b"),
        ("shop/one/db", "/pods/c"),
        ("shop/two/db", "/pods/d"),
        ("cron.service", "/system.slice/cron.service"),
        ("/jobs/17", "/jobs/17"),
        ("cache", &format!("/docker/{}", "abc".repeat(21) + "d")),
    ]
    .map(|(label, path)| (label.to_owned(), path.to_owned()));
    let paths = |name| -> Vec<_> {
        let found = known_as(name, &labelled).into_iter();
        found.map(|(_, path)| &path[..path.len().min(13)]).collect()
    };
    assert_eq!(paths("web"), ["/docker/a"]);
    assert_eq!(paths("one/web"), ["/pods/b"]);
    assert_eq!(paths("db"), ["/pods/c", "/pods/d"]);
    assert_eq!(paths("cron"), ["/system.slice"]);
    assert_eq!(paths("abcabcabcabc"), ["/docker/abcab"]);
    for unknown in ["abc", "eb", "17", ""] {
        assert!(paths(unknown).is_empty(), "{unknown}");
    }
}

#[test]
fn cut_labels_keep_what_tells_them_apart() {
    let labels = [
        "payments/checkout-7d9f8b6c5d-x2k4p/istio-proxy",
        "payments/checkout-7d9f8b6c5d-m8zq1/istio-proxy",
        "kube-system/coredns-5d78c9869d-4hx7b/coredns",
        "cron.service",
    ];
    let expected = [
        "payme…6c5d-x2k4p/istio…",
        "payme…6c5d-m8zq1/istio…",
        "kube-system…x7b/coredns",
        "cron.service",
    ];
    assert_eq!(shorten(&labels, 23), expected);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn cut_labels_fit_and_differ(
        labels in prop::collection::hash_set("a{0,20}[ab漢…#2]{0,3}a{0,20}[ab]?a{0,9}", 0..40),
        width in 0..30usize,
    ) {
        let labels: Vec<_> = labels.iter().map(String::as_str).collect();
        let short = shorten(&labels, width);
        prop_assert!(short.iter().all(|text| text.width() <= width), "{short:?}");
        prop_assert!(width < 4 || short.iter().all_unique(), "{short:?}");
    }
}
