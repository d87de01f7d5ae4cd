//! Which CPU this is.

use std::collections::BTreeMap;

use pmctop_catalog::family::{Model, Vendor};

const AMD_NODES: u32 = 0x8000_001e;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Identity {
    pub vendor: Vendor,
    pub family: u32,
    pub model: u32,
    pub stepping: u32,
    pub brand: String,
    pub hypervisor: bool,
    /// EAX to EDX of the CPUID leaves that describe counters and controls.
    pub leaves: BTreeMap<u32, [u32; 4]>,
}

/// What CPUID leaf 0xA says of Intel's counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Perfmon {
    pub version: u8,
    pub general: u8,
    pub width: u8,
    /// The fixed counters, as bits.
    pub fixed: u64,
    pub fixed_width: u8,
}

impl Identity {
    /// Zeros for a leaf that the CPU lacks.
    pub fn leaf(&self, leaf: u32) -> [u32; 4] {
        self.leaves.get(&leaf).copied().unwrap_or_default()
    }

    pub fn model(&self) -> Model {
        Model {
            vendor: self.vendor,
            family: self.family,
            model: self.model,
            stepping: self.stepping,
        }
    }

    /// Takes the numbers of an Arm core from its Main ID Register.
    pub fn set_midr(&mut self, midr: u32) {
        self.family = midr >> 24;
        self.model = midr >> 4 & 0xfff;
        self.stepping = midr >> 16 & 0xf0 | midr & 0xf;
    }

    pub fn is_x86_64(&self) -> bool {
        self.leaf(0x8000_0001)[3] >> 29 & 1 == 1
    }

    /// Whether CPUID was read and denies Intel's architectural counters, as on a Pentium 4 or in a guest with no PMU.
    pub fn lacks_perfmon(&self) -> bool {
        !self.leaves.is_empty() && self.perfmon().is_none_or(|perfmon| perfmon.version == 0)
    }

    /// Whether it has AMD's instruction-based sampling.
    pub fn has_ibs(&self) -> bool {
        self.vendor == Vendor::Amd && self.leaf(0x8000_0001)[2] >> 10 & 1 == 1
    }

    pub fn is_hybrid(&self) -> bool {
        self.vendor == Vendor::Intel && self.leaf(7)[3] >> 15 & 1 == 1
    }

    /// The nodes in an AMD package, each with its own northbridge or fabric. `None` before family 15h.
    pub fn amd_nodes(&self) -> Option<u32> {
        self.leaves
            .get(&AMD_NODES)
            .map(|[_, _, ecx, _]| (ecx >> 8 & 7) + 1)
    }

    /// Whether a hypervisor hides the global control of AMD's PerfMonV2.
    pub fn hides_amd_gate(&self) -> bool {
        self.vendor == Vendor::Amd && self.hypervisor && self.leaf(0x8000_0022)[0] & 1 == 0
    }

    pub fn perfmon(&self) -> Option<Perfmon> {
        if self.vendor != Vendor::Intel {
            return None;
        }
        let [eax, _, ecx, edx] = *self.leaves.get(&0xa)?;
        let [version, general, width, _] = eax.to_le_bytes();
        let counted = if version >= 2 {
            (1u64 << (edx & 0x1f)) - 1
        } else {
            0
        };
        let listed = if version >= 5 { ecx.into() } else { 0 };
        Some(Perfmon {
            version,
            general,
            width,
            fixed: counted | listed,
            fixed_width: (edx >> 5) as u8,
        })
    }
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod native {
    use std::collections::BTreeMap;

    use raw_cpuid::{CpuId, native_cpuid::cpuid_count};

    use super::{AMD_NODES, Identity, Vendor};

    pub fn identify() -> Identity {
        const LEAVES: [u32; 7] = [
            6,
            7,
            0xa,
            0x8000_0001,
            0x8000_0007,
            0x8000_0021,
            0x8000_0022,
        ];
        // In a virtual machine each question takes microseconds, and these two come up again and again.
        let [basic, extended] = [0, 0x8000_0000].map(|first| cpuid_count(first, 0));
        let cpuid = CpuId::with_cpuid_reader(|leaf, part| match leaf {
            0 => basic,
            0x8000_0000 => extended,
            _ => cpuid_count(leaf, part),
        });
        let vendor_info = cpuid.get_vendor_info();
        let vendor_text = vendor_info.as_ref().map_or("", |info| info.as_str());
        let vendor = Vendor::NAMED
            .into_iter()
            .find(|vendor| vendor.cpuid_text() == Some(vendor_text));
        let exists = |leaf: u32| match leaf {
            ..0x8000_0000 => leaf <= basic.eax,
            _ => leaf <= extended.eax,
        };
        let mut leaves = BTreeMap::new();
        for leaf in LEAVES.into_iter().filter(|&leaf| exists(leaf)) {
            let found = cpuid_count(leaf, 0);
            leaves.insert(leaf, [found.eax, found.ebx, found.ecx, found.edx]);
        }
        if exists(AMD_NODES) {
            // The rest of that leaf differs from CPU to CPU.
            leaves.insert(AMD_NODES, [0, 0, cpuid_count(AMD_NODES, 0).ecx & 0x700, 0]);
        }
        let features = cpuid.get_feature_info();
        let number =
            |get: fn(&raw_cpuid::FeatureInfo) -> u8| features.as_ref().map_or(0, get).into();
        Identity {
            vendor: vendor.unwrap_or(Vendor::Any),
            family: number(|features| features.family_id()),
            model: number(|features| features.model_id()),
            stepping: number(|features| features.stepping_id()),
            brand: cpuid
                .get_processor_brand_string()
                .map(|brand| brand.as_str().trim().to_owned())
                .unwrap_or_default(),
            hypervisor: features
                .as_ref()
                .is_some_and(|features| features.has_hypervisor()),
            leaves,
        }
    }

    pub fn hybrid_id() -> u32 {
        cpuid_count(0x1a, 0).eax
    }
}

#[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
mod native {
    use super::{Identity, Vendor};

    pub fn identify() -> Identity {
        let vendor = match (std::env::consts::ARCH, std::env::consts::OS) {
            ("aarch64", "macos") => Vendor::Apple,
            ("aarch64" | "arm", _) => Vendor::Arm,
            _ => Vendor::Any,
        };
        let brand = format!("{} processor", std::env::consts::ARCH);
        #[cfg(target_os = "macos")]
        let brand = crate::os::brand().unwrap_or(brand);
        Identity {
            vendor,
            brand,
            ..Identity::default()
        }
    }

    pub fn hybrid_id() -> u32 {
        0
    }
}

pub use native::identify;

/// The kernel's name for the counters of the hybrid Intel core that this thread is on.
pub fn hybrid_unit() -> &'static str {
    match native::hybrid_id() {
        // Crestmont is the low-power core only beside Skymont, which the caller sorts out.
        0x2000_0002 => "cpu_lowpower",
        id if id >> 24 == 0x20 => "cpu_atom",
        _ => "cpu_core",
    }
}
