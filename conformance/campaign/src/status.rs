//! How far a fuzzer has come, by its log. The target may print to that log too, even in mid-line.

use std::sync::LazyLock;

use regex::Regex;

static STATUS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"#([0-9]+)\t(INITED|NEW|REDUCE|pulse|RELOAD|DONE) +(?:cov: ([0-9]+))?.* exec/s: ")
        .expect("valid")
});

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Status {
    pub executions: u64,
    pub edges: u64,
    /// How many edges the binary counts, once libFuzzer has said so.
    pub counters: Option<u64>,
    /// How many executions the starting inputs took, once all have run.
    pub started_after: Option<u64>,
    /// libFuzzer itself has ended the process.
    pub concluded: bool,
    pub unknown_option: Option<String>,
}

pub fn is_status(line: &str) -> bool {
    STATUS.is_match(line)
}

impl Status {
    pub fn note(&mut self, line: &str) {
        let after = |marker: &str| line.rsplit_once(marker)?.1.split_whitespace().next();
        let number = |text: &str| text.parse::<u64>().ok();
        if let Some(count) = after("stat::number_of_executed_units:").and_then(number) {
            (self.executions, self.concluded) = (count, true);
        } else if let Some(status) = STATUS.captures(line) {
            let edges = status
                .get(3)
                .and_then(|edges| number(edges.as_str()))
                .unwrap_or(0);
            if edges <= self.counters.unwrap_or(0) {
                (self.executions, self.edges) = (number(&status[1]).unwrap_or(0), edges);
                self.started_after = self
                    .started_after
                    .or((&status[2] == "INITED").then_some(self.executions));
            }
        } else if self.counters.is_none() {
            // These come before the first input, so no target can have echoed them.
            if line.contains(" inline 8-bit counters)") {
                self.counters = after("modules   (").and_then(number);
            } else if let Some(option) = after("WARNING: unrecognized flag ") {
                self.unknown_option = Some(option.trim_matches(['\'', ';']).to_owned());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn status_lines_are_told_from_frames_and_from_what_the_target_prints() {
        let mut status = Status::default();
        for line in [
            "INFO: Loaded 1 modules   (300 inline 8-bit counters): 300 [0x1, 0x2),",
            "0 1 #2\tINITED cov: 14 ft: 15 corp: 1/1b exec/s: 0 rss: 31Mb",
            "#512\tpulse  cov: 20 ft: 31 corp: 4/9b lim: 8 exec/s: 256 rss: 32Mb",
            "#9999\tNEW    cov: 9999 ft: 31 corp: 4/9b lim: 8 exec/s: 256 rss: 32Mb",
            "    #7 0x55d0 in main",
            "stat::number_of_executed_units: 600",
        ] {
            status.note(line);
        }
        let expected = Status {
            executions: 600,
            edges: 20,
            counters: Some(300),
            started_after: Some(2),
            concluded: true,
            unknown_option: None,
        };
        assert_eq!(status, expected);
    }
}
