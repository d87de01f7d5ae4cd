//! A frame as one line of JSON.

use pmctop_catalog::definitions::ValueUnit;
use serde_json::json;

use super::{FrameWriter, PerLayout, push_number, push_time};
use crate::derive::{Cell, Frame, Layout};
use crate::plan::{Column, Kind};

#[derive(Default)]
pub struct Json(PerLayout<Fixed>);

/// The text that is the same in every frame.
struct Fixed {
    head: String,
    row_heads: Vec<String>,
    keys: Vec<String>,
}

impl Fixed {
    fn new(layout: &Layout) -> Self {
        let plan = &layout.plan;
        let mut head = format!(
            r#","view":{},"simulated":{}"#,
            json!(plan.view_name()),
            plan.machine.simulated
        );
        head += &format!(
            r#","cpu":{},"source":{}"#,
            json!(plan.machine.identity.brand),
            json!(plan.source)
        );
        if plan.is_user_only() {
            head += r#","user_only":true"#;
        }
        let uncertain: Vec<_> = plan
            .columns
            .iter()
            .filter(|column| column.uncertain)
            .map(|column| &column.name)
            .collect();
        if !uncertain.is_empty() {
            head += &format!(r#","uncertain":{}"#, json!(uncertain));
        }
        let row_head = |row: &crate::derive::Row| {
            let name = row
                .name
                .iter()
                .map(|name| format!(r#","name":{}"#, json!(name)));
            let more: String = name
                .chain(row.socket.map(|socket| format!(r#","socket":{socket}"#)))
                .collect();
            format!(
                r#"{{"scope":"{}","id":{}{more}"#,
                row.level.name(),
                row.number
            )
        };
        Self {
            head: head + r#","rows":["#,
            row_heads: layout.rows.iter().map(row_head).collect(),
            keys: plan
                .columns
                .iter()
                .map(|column| format!("{}:", json!(column.name)))
                .collect(),
        }
    }
}

/// Ends a list or an object whose items each end with a comma.
fn close(out: &mut Vec<u8>, bracket: u8) {
    out.pop_if(|last| *last == b',');
    out.push(bracket);
}

fn push_margins(out: &mut Vec<u8>, frame: &Frame, row: usize) {
    let [metrics, counts] = [true, false].map(|is_metric| {
        let columns = frame
            .layout
            .columns_of(row)
            .map(|n| (&frame.plan().columns[n], frame.margin(row, n)));
        let wanted = columns.filter(|(column, _)| (column.kind == Kind::Metric) == is_metric);
        wanted
            .map(|(column, margin)| (column.name.clone(), json!(margin)))
            .collect::<serde_json::Map<_, _>>()
    });
    out.extend(
        format!(
            r#","margins":{}"#,
            json!({"metrics": metrics, "counts": counts})
        )
        .bytes(),
    );
}

type Remark = for<'a> fn(&Cell, &'a Column) -> Option<[&'a str; 3]>;

const REMARKS: [(&str, Remark); 3] = [
    (r#","missing":{"#, |cell, column| {
        cell.reason_in_parts(column)
    }),
    (r#","partial":{"#, |cell, _| {
        cell.partial.map(|missing| [missing.reason(), "", ""])
    }),
    (r#","flagged":{"#, |cell, _| {
        cell.out_of_range
            .then_some([super::text::OUT_OF_RANGE, "", ""])
    }),
];

impl FrameWriter for Json {
    fn write(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        let (fixed, columns) = (self.0.get(&frame.layout, Fixed::new), &frame.plan().columns);
        out.extend_from_slice(br#"{"time":""#);
        push_time(out, frame.unix_nanos);
        out.extend_from_slice(br#"","seconds":"#);
        push_number(out, frame.seconds, ValueUnit::Seconds);
        if let Some(spread) = &frame.spread {
            out.extend(
                format!(
                    r#","runs":{},"seconds_margin":{}"#,
                    spread.runs,
                    json!(spread.seconds_margin)
                )
                .bytes(),
            );
        }
        out.extend_from_slice(fixed.head.as_bytes());
        for (row, head) in fixed.row_heads.iter().enumerate() {
            let cells = frame
                .layout
                .columns_of(row)
                .map(|n| (fixed.keys[n].as_bytes(), &columns[n], &frame.cells(row)[n]));
            out.extend_from_slice(head.as_bytes());
            for (opening, is_metric) in [(r#","metrics":{"#, true), (r#","counts":{"#, false)] {
                out.extend_from_slice(opening.as_bytes());
                for (key, column, cell) in cells
                    .clone()
                    .filter(|(_, column, _)| (column.kind == Kind::Metric) == is_metric)
                {
                    out.extend_from_slice(key);
                    match cell.value {
                        Ok(value) => push_number(out, value, column.measure),
                        Err(_) => out.extend_from_slice(b"null"),
                    }
                    out.push(b',');
                }
                close(out, b'}');
            }
            out.extend_from_slice(br#","coverage":"#);
            push_number(out, frame.coverage(row), ValueUnit::Fraction);
            if frame.spread.is_some() {
                push_margins(out, frame, row);
            }
            let has_remarks = cells.clone().any(|(_, _, cell)| !cell.is_plain());
            for (opening, remark) in REMARKS.into_iter().filter(|_| has_remarks) {
                let mut remarks = cells
                    .clone()
                    .filter_map(|(key, column, cell)| Some((key, remark(cell, column)?)))
                    .peekable();
                if remarks.peek().is_some() {
                    out.extend_from_slice(opening.as_bytes());
                    for (key, [first, second, third]) in remarks {
                        out.extend_from_slice(key);
                        // Writing a string to memory cannot fail.
                        let _ = serde_json::to_writer(
                            &mut *out,
                            &format_args!("{first}{second}{third}"),
                        );
                        out.push(b',');
                    }
                    close(out, b'}');
                }
            }
            out.extend_from_slice(b"},");
        }
        close(out, b']');
        if let Some(left_out) = &frame.left_out {
            out.extend_from_slice(br#","left_out":"#);
            // Writing to memory cannot fail.
            let _ = serde_json::to_writer(&mut *out, left_out);
        }
        out.extend_from_slice(b"}\n");
    }
}
