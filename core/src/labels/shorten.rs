//! Cuts labels to a width, so that they still differ from each other.

use std::collections::{HashMap, HashSet};

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const GAP: char = '…';

/// Each label in at most `width` cells of a terminal. Different labels stay different, if the width has room
/// for a number.
///
/// A label loses its middle, as its start and its end say the most. Those that then look alike keep the place
/// where they differ, and if that is not enough, they get a number.
pub fn shorten(labels: &[&str], width: usize) -> Vec<String> {
    let mut short: Vec<_> = labels
        .iter()
        .map(|label| without_middle(label, width))
        .collect();
    let mut alike: HashMap<String, Vec<&str>> = HashMap::new();
    for (label, text) in labels.iter().zip(&short) {
        alike.entry(text.clone()).or_default().push(label);
    }
    let fitting = labels.iter().filter(|label| label.width() <= width);
    let mut taken: HashSet<String> = fitting.map(|&label| label.to_owned()).collect();
    for (label, text) in labels.iter().zip(&mut short) {
        if label.width() <= width {
            continue;
        }
        let rivals = alike[&*text].iter().filter(|rival| *rival != label);
        if let Some(shared) = rivals.map(|rival| shared_start(label, rival)).max() {
            *text = around(label, shared, width);
        }
        for number in 2..=labels.len() + 1 {
            if !taken.contains(text) {
                break;
            }
            let mark = format!("#{number}");
            let cut = without_middle(label, width.saturating_sub(mark.len()));
            *text = start(&(cut + &mark), width).to_owned();
        }
        taken.insert(text.clone());
    }
    short
}

/// How many bytes two texts start with alike.
fn shared_start(one: &str, other: &str) -> usize {
    let alike = one.chars().zip(other.chars()).take_while(|(a, b)| a == b);
    alike.map(|(character, _)| character.len_utf8()).sum()
}

fn without_middle(label: &str, width: usize) -> String {
    if label.width() <= width {
        return label.to_owned();
    }
    let Some(room) = width.checked_sub(1) else {
        return String::new();
    };
    let first = start(label, room / 2);
    format!("{first}{GAP}{}", end(label, room - first.width()))
}

/// The label's start, and then as much as fits from a little before the byte `place`.
fn around(label: &str, place: usize, width: usize) -> String {
    let first = start(label, width / 4);
    let from = place - end(&label[..place], width / 4).len();
    let room = width.saturating_sub(first.width() + 1);
    if room == 0 || from <= first.len() {
        return without_middle(label, width);
    }
    format!("{first}{GAP}{}", without_end(&label[from..], room))
}

/// The start of a text, with a gap at its end if that is not all of it.
fn without_end(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    format!("{}{GAP}", start(text, width - 1))
}

fn start(text: &str, width: usize) -> &str {
    &text[..bytes_that_fit(text.chars(), width)]
}

fn end(text: &str, width: usize) -> &str {
    &text[text.len() - bytes_that_fit(text.chars().rev(), width)..]
}

fn bytes_that_fit(characters: impl Iterator<Item = char>, mut width: usize) -> usize {
    let mut bytes = 0;
    for character in characters {
        // A control character is shown as one `?`.
        let Some(left) = width.checked_sub(character.width().unwrap_or(1)) else {
            break;
        };
        width = left;
        bytes += character.len_utf8();
    }
    bytes
}
