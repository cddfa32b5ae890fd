//! The ways in which one deployment is not as rehearsed, each as a sentence.

pub struct Differences {
    pub open: Vec<String>,
    /// Those that the operator has accepted for this verification.
    pub excused: Vec<String>,
}

impl Differences {
    pub fn add(&mut self, sentence: String, is_accepted: bool) {
        if is_accepted {
            self.excused.push(sentence);
        } else {
            self.open.push(sentence);
        }
    }
}
