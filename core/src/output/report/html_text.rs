//! Text and tables as HTML.

use super::Grid;
use crate::output::remarks::Footnote;
use crate::output::text::clean;

pub fn escape(text: &str) -> String {
    html_escape::encode_quoted_attribute(&clean(text)).into_owned()
}

fn table_row(tag: &str, cells: &[String]) -> String {
    let cells = cells
        .iter()
        .map(|cell| format!("<{tag}>{}</{tag}>", escape(cell)));
    format!("<tr>{}</tr>\n", cells.collect::<String>())
}

pub(super) fn table(class: &str, grid: &Grid) -> String {
    let head = table_row("th", &grid.headings);
    let body: String = grid
        .rows
        .iter()
        .map(|cells| table_row("td", cells))
        .collect();
    let mut html = format!(
        r#"<div class="scroll"><table class="{class}"><thead>{head}</thead><tbody>{body}</tbody></table></div>"#
    );
    for Footnote { mark, meaning } in &grid.footnotes.0 {
        html += &paragraph("note", &format!("{mark} {meaning}"));
    }
    for note in &grid.notes {
        html += &paragraph("note", note);
    }
    html
}

pub fn paragraph(class: &str, text: &str) -> String {
    format!(r#"<p class="{class}">{}</p>"#, escape(text))
}
