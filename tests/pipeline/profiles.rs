//! Plans for sampling.

use pmctop_core::plan::{Detail, ProfileRequest, Request};
use pmctop_core::source::demo::Scene;

use crate::{Run, select};

#[test]
fn sampled_top_down_comes_from_general_counters() {
    // The register's events, and the slots that it divides, have event number 0 and these umasks.
    let is_of_register = |config: u64| config == 0x400 || config & !0x700 == 0x8000;
    for family in ["icelake", "sapphirerapids", "alderlake", "lunarlake"] {
        let counted = select("retiring,frontend_bound,backend_bound,bad_speculation", "");
        let sampled = Request {
            profile: Some(ProfileRequest::new(Detail::Functions)),
            ..counted.clone()
        };
        let mut run = Run::demo(family, None, Scene::Story);
        let mut uses_register = |request| {
            let plan = run.source.preview(request).unwrap();
            for column in &plan.columns[..4] {
                assert!(column.bindings.iter().all(Option::is_some), "{family}");
            }
            let members = plan.groups.iter().flat_map(|group| &group.members);
            let mut configs = members.filter_map(|member| member.event.config);
            configs.any(|config| is_of_register(config[0]))
        };
        assert!(uses_register(&counted), "{family}");
        assert!(!uses_register(&sampled), "{family}");
    }
}
