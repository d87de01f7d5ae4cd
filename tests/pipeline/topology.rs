//! Machines as `/sys` describes them.

use pmctop_core::machine::{CpuId, Identity, Machine, SharedBy};

use crate::fake::{Place, Tree};

#[test]
fn sparse_ids_and_an_offline_cpu_0_are_kept_as_they_are() {
    let cpus = [
        (3, 1, 4, 8, 7),
        (40, 1, 4, 8, 7),
        (5, 1, 4, 9, 12),
        (17, 6, 2, 30, 7),
    ];
    let machine = Tree::new(&cpus.map(|(id, socket, node, l3, core)| Place {
        id,
        socket,
        node,
        l3,
        core,
    }))
    .machine(Identity::default());
    let found: Vec<_> = machine
        .cpus
        .iter()
        .map(|cpu| (cpu.id.0, cpu.socket, cpu.node, cpu.l3.unwrap(), cpu.core))
        .collect();
    assert_eq!(found, [cpus[0], cpus[2], cpus[3], cpus[1]]);
    assert_eq!(
        [SharedBy::Core, SharedBy::L3, SharedBy::Socket].map(|scope| machine.count(scope)),
        [3, 3, 2]
    );
    assert_eq!(machine.cpu(CpuId(40)).unwrap().first_thread, CpuId(3));
    assert!(
        machine
            .check_cpus(&"0".parse().unwrap())
            .unwrap_err()
            .to_string()
            .contains("3,5,17,40")
    );
}

#[test]
fn a_machine_may_have_1024_cpus() {
    let place = |id: u32| Place {
        id,
        socket: id % 512 / 128,
        node: id % 512 / 32,
        l3: id % 512 / 8,
        core: id % 128,
    };
    let machine = Tree::new(&(0..1024).map(place).collect::<Vec<_>>()).machine(Identity::default());
    assert_eq!(
        [
            SharedBy::Cpu,
            SharedBy::Core,
            SharedBy::L3,
            SharedBy::Socket
        ]
        .map(|scope| machine.count(scope)),
        [1024, 512, 64, 4]
    );
    let last = machine.cpu(CpuId(1023)).unwrap();
    assert_eq!(
        (last.node, last.l3, last.first_thread),
        (15, Some(63), CpuId(511))
    );
}

#[test]
fn core_types_come_from_the_kernels_units() {
    let tree = Tree::new(
        &(0..4)
            .map(|id| Place {
                id,
                socket: 0,
                node: 0,
                l3: 0,
                core: id,
            })
            .collect::<Vec<_>>(),
    );
    tree.unit("cpu_atom", 8, &[("cpus", "2-3")]);
    tree.unit("cpu_core", 4, &[("cpus", "0-1")]);
    let machine = tree.machine(Identity::default());
    assert_eq!(
        machine
            .cpus
            .iter()
            .map(|cpu| &*machine.core_types[cpu.core_type].name)
            .collect::<Vec<_>>(),
        ["p", "p", "e", "e"]
    );
}

#[test]
fn amds_dies_are_its_nodes_whatever_the_kernel_calls_a_die() {
    let tree = Tree::new(
        &(0..8)
            .map(|id| Place {
                id,
                socket: 0,
                node: 0,
                l3: id,
                core: id,
            })
            .collect::<Vec<_>>(),
    );
    let dies = |family, nodes: u32| {
        let leaves = [(0x8000_001e, [0, 0, (nodes - 1) << 8, 0])].into();
        let vendor = pmctop_catalog::family::Vendor::Amd;
        let machine = tree.machine(Identity {
            vendor,
            family,
            leaves,
            ..Identity::default()
        });
        machine.cpus.iter().map(|cpu| cpu.die).collect::<Vec<_>>()
    };
    // A first EPYC: four nodes of two L3s each, under a kernel that has no die_id.
    assert_eq!(dies(0x17, 4), [0, 0, 1, 1, 2, 2, 3, 3]);
    (0..8).for_each(|id| {
        tree.write(
            &format!("sys/devices/system/cpu/cpu{id}/topology/die_id"),
            id,
        )
    });
    assert_eq!(dies(0x19, 1), [0; 8]);
}

#[test]
fn two_l3s_with_one_id_are_told_apart_by_their_cpus() {
    let cpus = [0, 1, 2, 3, 4, 5].map(|id| Place {
        id,
        socket: 0,
        node: 0,
        l3: id / 2,
        core: id,
    });
    let tree = Tree::new(&cpus);
    for cpu in cpus {
        tree.write(
            &format!("sys/devices/system/cpu/cpu{}/cache/index3/id", cpu.id),
            7,
        );
    }
    let l3s =
        |machine: &Machine| -> Vec<_> { machine.cpus.iter().filter_map(|cpu| cpu.l3).collect() };
    assert_eq!(l3s(&tree.machine(Identity::default())), [0, 0, 1, 1, 2, 2]);

    // CPUs that come online join their own L3, and the known ones keep their ids.
    tree.write("sys/devices/system/cpu/online", "2,4");
    let before = tree.machine(Identity::default());
    tree.write("sys/devices/system/cpu/online", "0-5");
    let after = before.after_hotplug(&tree.sysfs()).unwrap();
    assert_eq!(l3s(&after), [2, 2, 0, 0, 1, 1]);
}
