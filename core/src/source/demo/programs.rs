//! The made-up programs of the simulated machine: their containers, functions and lines.
//!
//! `search` is the slow one, because `lookup` walks a linked list. `reindex` is its noisy neighbour,
//! which streams memory through the same L3. `logship` mispredicts, and the others are well.

use super::Activity;

/// A process, and the cgroup that it is in.
pub struct Program {
    pub pid: u32,
    pub name: &'static str,
    /// Its threads have this name, and a number.
    pub thread_name: &'static str,
    pub cgroup: &'static str,
    /// The name by which people know the cgroup.
    pub label: &'static str,
    /// What stands for the cgroup's inode number.
    pub cgroup_id: u32,
    pub functions: &'static [Function],
}

pub struct Function {
    pub name: &'static str,
    pub module: &'static str,
    /// Empty for code without debug information.
    pub file: &'static str,
    pub lines: &'static [Line],
}

pub struct Line {
    pub number: u32,
    pub text: &'static str,
    /// Its weight in the program's time, and in its page faults.
    pub time: f64,
    pub faults: f64,
    manner: Manner,
}

/// How a line differs from its thread as a whole.
#[derive(Clone, Copy)]
enum Manner {
    Usual,
    /// It computes on what is in the first cache.
    Computes,
    MissesCaches,
    Mispredicts,
}

impl Line {
    /// What the CPU does in this line, given what it does on average.
    pub fn activity(&self, average: Activity) -> Activity {
        let (memory, branchy) = match self.manner {
            Manner::Usual => (0.8, 1.0),
            Manner::Computes => (0.35, 0.8),
            Manner::MissesCaches => (1.3, 0.8),
            Manner::Mispredicts => (0.6, 1.3),
        };
        Activity {
            memory: (memory * average.memory).min(1.0),
            branchy: (branchy * average.branchy).min(1.0),
            ..average
        }
    }
}

const fn line(number: u32, time: f64, faults: f64, manner: Manner, text: &'static str) -> Line {
    Line {
        number,
        text,
        time,
        faults,
        manner,
    }
}

const fn function(
    name: &'static str,
    module: &'static str,
    file: &'static str,
    lines: &'static [Line],
) -> Function {
    Function {
        name,
        module,
        file,
        lines,
    }
}

use Manner::{Computes, Mispredicts, MissesCaches, Usual};

const KERNEL: &str = "[kernel]";
const LIBC: &str = "/usr/lib/libc.so.6";

#[rustfmt::skip]
pub static SEARCH: Program = Program {
    pid: 4121,
    name: "search",
    thread_name: "query",
    cgroup: "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod5ea2c401_7b1e_4c55_9d30_6f0a8c1d2e3b.slice/cri-containerd-5ea2c4019f3b7d6e8a0c1f2b3d4e5f60718293a4b5c6d7e8f9012a3b4c5d6e7f.scope",
    label: "store/search-6c9d7-x2k4p/search",
    cgroup_id: 8101,
    functions: &[
        function("lookup", "/app/search", "/src/search/index.c", &[
            line(41, 2.0, 0.0, Computes, "size_t slot = hash(word) % index->slots;"),
            line(42, 7.0, 0.0, MissesCaches, "struct entry *entry = index->table[slot];"),
            line(43, 5.0, 0.0, Mispredicts, "while (entry && entry->word != word)"),
            line(44, 58.0, 0.0, MissesCaches, "entry = entry->next;"),
            line(45, 1.0, 0.0, Computes, "return entry;"),
        ]),
        function("score", "/app/search", "/src/search/rank.c", &[
            line(18, 3.0, 0.0, Computes, "for (size_t i = 0; i < entry->count; i++)"),
            line(19, 8.0, 0.0, Computes, "sum += entry->weights[i] * query->boost;"),
        ]),
        function("add_result", "/app/search", "/src/search/results.c", &[
            line(27, 1.0, 4.0, Usual, "struct result *result = malloc(RESULT_BYTES);"),
            line(28, 6.0, 90.0, Usual, "*result = (struct result){.id = id, .score = score};"),
            line(29, 1.0, 1.0, Computes, "results->items[results->count++] = result;"),
        ]),
        function("tokenize", "/app/search", "/src/search/query.c", &[
            line(63, 3.0, 0.0, Mispredicts, "while (*end && !is_space(*end))"),
            line(66, 2.0, 1.0, Computes, "words[count++] = intern(start, end);"),
        ]),
        function("malloc", LIBC, "", &[line(0, 1.0, 4.0, Usual, "")]),
        function("tcp_sendmsg", KERNEL, "", &[line(0, 2.0, 0.0, Usual, "")]),
    ],
};

#[rustfmt::skip]
pub static REINDEX: Program = Program {
    pid: 5307,
    name: "reindex",
    thread_name: "scan",
    cgroup: "/kubepods.slice/kubepods-besteffort.slice/kubepods-besteffort-podba7c4e02_31d8_4a6f_8e52_0c9b7a6d5e4f.slice/cri-containerd-ba7c4e02d1c0b9a8f7e6d5c4b3a291807f6e5d4c3b2a19080f1e2d3c4b5a6978.scope",
    label: "batch/reindex-29471/reindex",
    cgroup_id: 8230,
    functions: &[
        function("copy_segment", "/app/reindex", "/src/reindex/segment.c", &[
            line(88, 6.0, 0.0, Computes, "for (size_t i = 0; i < segment->words; i++)"),
            line(89, 64.0, 96.0, MissesCaches, "to[i] = from[i];"),
        ]),
        function("checksum", "/app/reindex", "/src/reindex/segment.c", &[
            line(52, 22.0, 0.0, Usual, "sum = rotate(sum, 7) ^ words[i];"),
        ]),
        function("clear_page", KERNEL, "", &[line(0, 8.0, 4.0, Usual, "")]),
    ],
};

#[rustfmt::skip]
pub static LOGSHIP: Program = Program {
    pid: 913,
    name: "logship",
    thread_name: "parser",
    cgroup: "/system.slice/logship.service",
    label: "logship.service",
    cgroup_id: 2417,
    functions: &[
        function("parse_line", "/usr/bin/logship", "/src/logship/parse.c", &[
            line(112, 52.0, 0.0, Mispredicts, "switch (classes[*cursor++]) {"),
            line(115, 17.0, 0.0, Mispredicts, "if (is_escaped(cursor))"),
            line(121, 8.0, 3.0, Computes, "fields[count++] = cursor;"),
        ]),
        function("compress_block", "/usr/bin/logship", "/src/logship/pack.c", &[
            line(74, 17.0, 7.0, Computes, "out = put_match(out, offset, length);"),
        ]),
        function("vfs_read", KERNEL, "", &[line(0, 6.0, 0.0, Usual, "")]),
    ],
};

#[rustfmt::skip]
pub static SHOP: Program = Program {
    pid: 3864,
    name: "shop",
    thread_name: "worker",
    cgroup: "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod0d5f1c03_9a42_4b7d_a1c6_2e8f3b4a5c6d.slice/cri-containerd-0d5f1c03a1b2c3d4e5f60718293a4b5c6d7e8f90a1b2c3d4e5f6071829304b5c.scope",
    label: "store/shop-5f8b4-m8zq1/shop",
    cgroup_id: 7954,
    functions: &[
        function("shop::page::render", "/app/shop", "/src/shop/page.rs", &[
            line(204, 22.0, 2.0, Usual, "for part in &template.parts {"),
            line(207, 16.0, 30.0, Computes, "page.push_str(part.text(&values));"),
        ]),
        function("shop::price::discount", "/app/shop", "/src/shop/price.rs", &[
            line(31, 24.0, 0.0, Computes, "total += item.price * rate.of(item);"),
        ]),
        function("shop::session::find", "/app/shop", "/src/shop/session.rs", &[
            line(77, 18.0, 8.0, MissesCaches, "self.sessions.get(&token)"),
        ]),
        function("memcpy", LIBC, "", &[line(0, 9.0, 60.0, Usual, "")]),
        function("tcp_sendmsg", KERNEL, "", &[line(0, 11.0, 0.0, Usual, "")]),
    ],
};

#[rustfmt::skip]
pub static ORDERS: Program = Program {
    pid: 1288,
    name: "orders-db",
    thread_name: "session",
    cgroup: "/system.slice/orders-db.service",
    label: "orders-db.service",
    cgroup_id: 2630,
    functions: &[
        function("btree_descend", "/usr/bin/orders-db", "/src/orders-db/btree.c", &[
            line(301, 26.0, 0.0, Mispredicts, "if (key < page->keys[middle])"),
            line(309, 24.0, 7.0, MissesCaches, "page = page->children[low];"),
        ]),
        function("encode_row", "/usr/bin/orders-db", "/src/orders-db/row.c", &[
            line(58, 36.0, 3.0, Computes, "out += put_varint(out, row->values[i]);"),
        ]),
        function("vfs_write", KERNEL, "", &[line(0, 14.0, 0.0, Usual, "")]),
    ],
};
