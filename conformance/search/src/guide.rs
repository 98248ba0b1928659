//! Choosing the next input by what earlier ones reached.
//!
//! A case costs a round trip to another process, so a new edge is followed up at once.

use std::collections::VecDeque;
use std::sync::Arc;

use fastrand::Rng;
use libafl::corpus::CorpusId;
use wireproof_core::Outcome;
use wireproof_vectors::Case;

use crate::climb::Climber;
use crate::coverage::{Coverage, Novelty};
use crate::inputs::{self, Edit, Input, LONGEST, Maker, Purpose, Source, Valid};
use crate::mutate::Mutations;
use crate::workers::Trial;

/// The mutations that an entry gets as soon as it has found an edge, and at each later turn.
const FIRST_TURN: usize = 32;
const TURN: usize = 8;
/// It keeps a climb with little to do from starting again at once.
const LEAST_LEAD: usize = 10_000;

pub(crate) struct Guide {
    coverage: Coverage,
    mutations: Mutations,
    /// By their IDs in LibAFL's corpus.
    entries: Vec<Entry>,
    seeds: VecDeque<Input>,
    /// Entries with the mutations that they are owed, the most urgent last.
    turns: Vec<(CorpusId, usize)>,
    climber: Climber,
    /// How many more turns climbing has had than it is due.
    lead: usize,
    /// Inputs that have reached new code through one op only.
    unconfirmed: Vec<Input>,
}

/// An input that is kept.
pub(crate) struct Entry {
    pub case: Arc<Case>,
    pub entropy: Option<Vec<u8>>,
    /// What the case reads, unless that is too long to mutate.
    bytes: Option<Vec<u8>>,
    valid: Option<Arc<Valid>>,
    size: usize,
    novelty: Novelty,
    pub is_saved: bool,
}

impl Guide {
    pub fn new(seed: u64, seeds: Vec<Input>) -> Self {
        Self {
            coverage: Coverage::new(seed),
            mutations: Mutations::new(),
            entries: Vec::new(),
            seeds: seeds.into(),
            turns: Vec::new(),
            climber: Climber::default(),
            lead: LEAST_LEAD,
            unconfirmed: Vec::new(),
        }
    }

    pub fn edges(&self) -> usize {
        self.coverage.edges()
    }

    pub fn entries(&mut self) -> &mut [Entry] {
        &mut self.entries
    }

    pub fn next(&mut self, random: &mut Rng) -> Input {
        // The generator aims at faults that no edge leads to.
        let chosen = match random.u8(..32) {
            _ if !self.unconfirmed.is_empty() => self.unconfirmed.pop(),
            0..2 => None,
            _ if !self.seeds.is_empty() => self.seeds.pop_front(),
            2..26 => self.climb(random),
            _ => self.mutant(random),
        };
        chosen.unwrap_or_else(|| inputs::entropy(random))
    }

    /// What a climb finds depends on the inputs that it starts from. So when one has ended, and
    /// mutations have had half as many turns, another starts from the corpus in a new order.
    fn climb(&mut self, random: &mut Rng) -> Option<Input> {
        if let Some(input) = self.climber.next() {
            self.lead += 1;
            return Some(input);
        }
        self.lead = self.lead.saturating_sub(2);
        if self.lead == 0 {
            let base = |entry: &Entry| {
                let valid = entry.valid.as_ref()?;
                Some(Source::Bytes(valid.case.clone(), valid.bytes.clone()).into())
            };
            let mut bases = Vec::from_iter(self.entries.iter().filter_map(base));
            random.shuffle(&mut bases);
            (self.seeds, self.climber, self.lead) = (bases.into(), Climber::default(), LEAST_LEAD);
        }
        self.mutant(random)
    }

    fn mutant(&mut self, random: &mut Rng) -> Option<Input> {
        if self.turns.is_empty() {
            self.turns.push((self.coverage.next_turn()?, TURN));
        }
        let (id, owed) = self.turns.last_mut()?;
        *owed -= 1;
        let id = *id;
        self.turns.pop_if(|(_, owed)| *owed == 0);
        let (entry, state) = (&self.entries[id.0], &mut self.coverage.state);
        let source = match (random.u8(..8), &entry.valid, &entry.bytes, &entry.entropy) {
            (0..5, Some(valid), ..) => {
                let index = random.usize(..valid.values.len());
                let donor = random.choice(&self.entries)?.valid.as_ref();
                let (_, other) = random.choice(&donor.unwrap_or(valid).values)?;
                let (_, old) = &valid.values[index];
                let values = vec![self.mutations.value(state, random, old, other)];
                Source::Value(valid.clone(), Edit { index, values })
            }
            (0 | 1 | 7, _, _, Some(entropy)) | (_, _, None, Some(entropy)) => {
                Source::Entropy(self.mutations.entropy(state, random, entropy))
            }
            (_, _, bytes, _) => {
                let bytes = self.mutations.havoc(state, random, bytes.as_ref()?);
                Source::Bytes(entry.case.clone(), bytes)
            }
        };
        // Only a case that is read can go through one op alone.
        let purpose = match source {
            Source::Entropy(_) => Purpose::Explore,
            _ => Purpose::Mutate,
        };
        let parent = Some(id);
        Some(Input {
            source,
            parent,
            purpose,
        })
    }

    /// Keeps an input that did something new, or the same as its parent in fewer bytes.
    pub fn learn(&mut self, maker: &Maker<'_>, input: &Input, trial: Option<&Trial>) {
        self.climber.note_probe(input, trial);
        let Some(trial) = trial else { return };
        self.coverage.observe(&trial.case, &trial.hits);
        // Mutations of a failure would mostly be that failure again.
        let has_passed = matches!(trial.verdict.outcome, Outcome::Pass | Outcome::Warn);
        if !has_passed || input.purpose == Purpose::Confirm {
            return;
        }
        self.climber.learn(maker, input, trial);
        let is_novel = self.coverage.is_novel();
        let repeats = |id: &CorpusId| self.coverage.repeats(&self.entries[id.0].novelty);
        let repeated = input.parent.filter(repeats);
        if !is_novel && repeated.is_none() {
            return;
        }
        let read = maker.suite.input_of(&trial.case);
        let spelled = read.clone().unwrap_or_else(|| crate::spelled(&trial.case));
        let size = spelled.len();
        let (id, novelty) = match repeated {
            _ if is_novel => self.coverage.add(spelled),
            Some(id) if size < self.entries[id.0].size => {
                self.coverage.replace(id, spelled);
                (id, self.entries[id.0].novelty.clone())
            }
            _ => return,
        };
        let (case, bytes) = (
            Arc::new(trial.case.clone()),
            read.filter(|_| size <= LONGEST),
        );
        let valid = bytes.as_ref().and_then(|bytes| maker.valid(&case, bytes));
        let entry = Entry {
            entropy: match &input.source {
                Source::Entropy(entropy) => Some(entropy.clone()),
                _ => None,
            },
            valid: valid.map(Arc::new),
            case,
            bytes,
            size,
            novelty,
            is_saved: false,
        };
        if is_novel {
            self.follow_up(id, &entry, input);
            self.entries.push(entry);
        } else {
            self.entries[id.0] = entry;
        }
    }

    fn follow_up(&mut self, id: CorpusId, entry: &Entry, input: &Input) {
        if entry.novelty.has_new_edge && self.seeds.is_empty() && entry.size <= LONGEST {
            self.turns.push((id, FIRST_TURN));
        }
        if let Some(bytes) = entry
            .bytes
            .clone()
            .filter(|_| input.purpose != Purpose::Explore)
        {
            self.unconfirmed.push(Input {
                purpose: Purpose::Confirm,
                ..Source::Bytes(entry.case.clone(), bytes).into()
            });
        }
    }
}
