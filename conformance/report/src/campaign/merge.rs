//! One report from several.

use super::{CampaignReport, TargetReport};

impl CampaignReport {
    /// Both campaigns as one. It keeps the first one's seed.
    pub fn merge(mut self, other: Self) -> Self {
        for (ours, theirs) in [
            (&mut self.compiler, other.compiler),
            (&mut self.sanitizer, other.sanitizer),
        ] {
            if !ours.contains(&theirs) {
                *ours += &format!(" and {theirs}");
            }
        }
        for target in other.targets {
            match self
                .targets
                .iter_mut()
                .find(|ours| ours.name == target.name)
            {
                Some(ours) => ours.merge(target),
                None => self.targets.push(target),
            }
        }
        self.targets.sort_by(|a, b| a.name.cmp(&b.name));
        self.lines.merge(other.lines);
        Self {
            shard: None,
            interrupted: self.interrupted || other.interrupted,
            ..self
        }
    }
}

impl TargetReport {
    /// Counts add up. Edges cannot be told apart afterwards, so the larger figure stands.
    fn merge(&mut self, other: Self) {
        let (ours, theirs) = (self.executions as f64, other.executions as f64);
        self.useful = match (self.useful, other.useful) {
            (Some(a), Some(b)) => Some((a * ours + b * theirs) / (ours + theirs).max(1.0)),
            (a, b) => a.or(b),
        };
        self.seconds += other.seconds;
        self.executions = self.executions.saturating_add(other.executions);
        if other.edges > self.edges {
            (self.edges, self.growth) = (other.edges, other.growth);
        }
        self.lines = self.lines.max(other.lines);
        self.corpus = self.corpus.max(other.corpus);
        self.rules.extend(other.rules);
        self.problem = self.problem.take().or(other.problem);
        for mut finding in other.findings {
            let Some(ours) = self.findings.iter_mut().find(|ours| ours.id == finding.id) else {
                self.findings.push(finding);
                continue;
            };
            if finding.size < ours.size {
                std::mem::swap(ours, &mut finding);
            }
            ours.hits = ours.hits.saturating_add(finding.hits);
            ours.known &= finding.known;
        }
        self.findings.sort_by(|a, b| a.id.cmp(&b.id));
    }
}
