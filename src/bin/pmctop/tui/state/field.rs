//! A line of text that the user types.

const MAX_CHARACTERS: usize = 1024;

#[derive(Default)]
pub struct Field {
    pub text: String,
}

impl Field {
    /// Adds as much as fits, with a space for each control character.
    pub fn append(&mut self, text: &str) {
        let room = MAX_CHARACTERS.saturating_sub(self.text.chars().count());
        for character in text.chars().take(room) {
            self.text.push(if character.is_control() {
                ' '
            } else {
                character
            });
        }
    }

    pub fn erase_word(&mut self) {
        let last_space = self.text.trim_end().rfind(' ');
        self.text.truncate(last_space.map_or(0, |at| at + 1));
    }
}
