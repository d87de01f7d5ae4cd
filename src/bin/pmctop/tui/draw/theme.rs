//! Colours and characters. The terminal's own background is never painted over.

use ratatui::style::{Color, Modifier, Style};

use super::outliers::Outlier;
use crate::tui::config::Palette;

/// Viridis in the 256 colours. It only gets lighter, so it reads the same with any colour blindness.
const HEAT: [u8; 8] = [54, 61, 31, 37, 36, 77, 149, 220];
/// The height of a cell in eighths.
pub const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub struct Theme {
    pub palette: Palette,
    pub is_ascii: bool,
    pub text: Style,
    pub strong: Style,
    pub faint: Style,
    /// What cannot be used here. Unlike `faint`, it also shows without colour.
    pub dimmed: Style,
    pub border: Style,
    pub accent: Style,
    pub graph: Style,
    /// What lies under a chart's line.
    pub fill: Style,
    pub warning: Style,
    pub danger: Style,
    pub selected: Style,
    /// A label with a background of its own.
    pub badge: Style,
    /// The same, for what must not be overlooked.
    pub alarm: Style,
    /// The top-down classes: retiring, front end, bad speculation, back end, the other thread.
    pub classes: [Style; 5],
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

impl Theme {
    pub fn new(palette: Palette) -> Self {
        let plain = Style::new();
        let bold = plain.add_modifier(Modifier::BOLD);
        // Colours are given for the auto, dark and light palettes in turn. Mono has none.
        let ink = |by_palette: [u8; 3]| {
            by_palette
                .get(palette as usize)
                .map_or(plain, |&index| plain.fg(Color::Indexed(index)))
        };
        let on = |text, ground: [u8; 3]| match ink(ground).fg {
            Some(ground) => ink(text).bg(ground),
            None => plain.add_modifier(Modifier::REVERSED),
        };
        // A console with no locale and no TERM is Windows', which has all the characters.
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
            .into_iter()
            .find_map(variable);
        Self {
            palette,
            is_ascii: locale.map_or(variable("TERM").is_some(), |name| {
                !name.to_lowercase().contains("utf")
            }),
            text: plain,
            strong: bold,
            faint: ink([244, 246, 242]),
            dimmed: match palette {
                Palette::Mono => plain.add_modifier(Modifier::DIM),
                _ => ink([243, 242, 247]),
            },
            border: ink([243, 240, 249]),
            accent: ink([32, 75, 25]).patch(bold),
            graph: ink([32, 74, 32]),
            fill: ink([24, 24, 153]),
            warning: ink([172, 215, 130]),
            danger: ink([167, 203, 160]).patch(bold),
            selected: on([231, 231, 16], [24, 237, 189]),
            badge: on([231, 16, 231], [32, 75, 25]).patch(bold),
            alarm: on([16; 3], [214; 3]).patch(bold),
            classes: [
                [36, 36, 29],
                [68, 111, 68],
                [169, 175, 169],
                [172, 214, 172],
                [243, 240, 250],
            ]
            .map(ink),
        }
    }

    pub fn has_colour(&self) -> bool {
        self.palette != Palette::Mono
    }

    /// It lies over the style of the chosen row too. Each differs by more than its hue.
    pub fn outlier(&self, outlier: Outlier) -> Style {
        let underlined = self.strong.add_modifier(Modifier::UNDERLINED);
        let on = |text, ground| {
            self.strong
                .fg(Color::Indexed(text))
                .bg(Color::Indexed(ground))
        };
        match (outlier, self.has_colour()) {
            (Outlier::Worse, true) => underlined.patch(self.warning),
            (Outlier::FarWorse, true) => on(231, 160),
            (Outlier::FarBetter, true) => on(231, 29),
            (Outlier::Worse, false) => underlined,
            (_, false) => underlined.add_modifier(Modifier::REVERSED),
        }
    }

    /// The character and the style for a step of the heat scale, from 0 to 7.
    pub fn heat(&self, step: usize, is_narrow: bool) -> (char, Style) {
        if !self.has_colour() {
            return (BARS[step], self.text);
        }
        let character = if self.is_ascii {
            BARS[step]
        } else if is_narrow {
            '■'
        } else {
            '▇'
        };
        (character, self.text.fg(Color::Indexed(HEAT[step])))
    }
}

/// What stands for a character where there is only ASCII.
pub fn in_ascii(character: char) -> char {
    const PAIRS: [(&str, &str); 4] = [
        ("▁▂▃▄▅▆▇█", "_.-:=+*#"),
        ("╭╮╰╯─│┤└┬┊┃", "++++-|+++:#"),
        ("▲▼▸▾←→↑↓›◆", "^v+-<>^v>@"),
        ("·…▓▒░■±", "|~%=.#+"),
    ];
    let find = |(from, to): &(&str, &str)| {
        from.chars()
            .zip(to.chars())
            .find(|pair| pair.0 == character)
    };
    match character {
        '\u{2800}'..='\u{28ff}' => ':',
        _ => PAIRS.iter().find_map(find).map_or('?', |pair| pair.1),
    }
}
