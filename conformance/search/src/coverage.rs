//! LibAFL's corpus, map feedback and scheduler, fed with the edges of a subject.

use std::collections::HashMap;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use libafl::corpus::{Corpus, CorpusId, InMemoryCorpus, Testcase};
use libafl::events::NopEventManager;
use libafl::executors::ExitKind;
use libafl::feedbacks::{AflMapFeedback, ConstFeedback, Feedback, MapNoveltiesMetadata};
use libafl::inputs::BytesInput;
use libafl::observers::{
    CanTrack, ExplicitTracking, HitcountsMapObserver, Observer, StdMapObserver,
};
use libafl::schedulers::{Scheduler, TestcaseScore, WeightedScheduler};
use libafl::state::{HasCorpus, HasMaxSize, StdState};
use libafl::{Error, HasMetadata};
use libafl_bolts::rands::StdRand;
use wireproof_core::fuzz::Hit;
use wireproof_vectors::Case;

use crate::inputs::LONGEST;

pub(crate) type State =
    StdState<InMemoryCorpus<BytesInput>, BytesInput, StdRand, InMemoryCorpus<BytesInput>>;
type Map = HitcountsMapObserver<StdMapObserver<'static, u8, false>>;
type Tracked = ExplicitTracking<Map, false, true>;

/// Why LibAFL's calls cannot fail here.
pub(crate) const IN_MEMORY: &str = "the corpus is in memory, and nothing is removed from it";

pub(crate) struct Coverage {
    pub state: State,
    observers: (Tracked, ()),
    feedback: AflMapFeedback<Tracked, Map>,
    scheduler: WeightedScheduler<Tracked, ShortAndLittleTried, Map>,
    /// Edges are numbered as they are first seen, which keeps the map as short as it can be.
    numbers: HashMap<u64, usize, FixedState>,
    /// How many of them stand for rules.
    rules: usize,
    /// Which of them an entry of the corpus reaches.
    is_kept: Vec<bool>,
}

/// What an entry was the first to do.
#[derive(Clone)]
pub(crate) struct Novelty {
    /// Places in the map, each with its class of count.
    counts: Vec<(usize, u8)>,
    /// Whether it reached a new edge, and did not only take a known one more or less often.
    pub has_new_edge: bool,
}

struct ShortAndLittleTried;

impl TestcaseScore<BytesInput, State> for ShortAndLittleTried {
    fn compute(_: &State, entry: &mut Testcase<BytesInput>) -> Result<f64, Error> {
        let length = entry.input().as_ref().map_or(0, |it| it.as_ref().len());
        let turns = entry.scheduled_count();
        Ok(1.0 / ((length + 32) as f64 * ((turns + 1) as f64).sqrt()))
    }
}

fn observer(size: usize) -> Tracked {
    HitcountsMapObserver::new(StdMapObserver::owned("edges", vec![0; size])).track_novelties()
}

impl Coverage {
    pub fn new(seed: u64) -> Self {
        let observer = observer(256);
        let mut feedback = AflMapFeedback::new(&observer);
        let mut state = StdState::new(
            StdRand::with_seed(seed),
            InMemoryCorpus::new(),
            InMemoryCorpus::new(),
            &mut feedback,
            &mut ConstFeedback::new(false),
        )
        .expect(IN_MEMORY);
        state.set_max_size(LONGEST);
        Self {
            scheduler: WeightedScheduler::new(&mut state, &observer),
            state,
            observers: (observer, ()),
            feedback,
            numbers: HashMap::default(),
            rules: 0,
            is_kept: Vec::new(),
        }
    }

    /// How many edges have been reached.
    pub fn edges(&self) -> usize {
        self.numbers.len() - self.rules
    }

    fn map(&self) -> &[u8] {
        AsRef::<Map>::as_ref(&self.observers.0)
    }

    /// Makes this the latest case. Its rules count as edges too, so that the corpus stays varied
    /// where much of the subject is not traced, as behind a native extension.
    pub fn observe(&mut self, case: &Case, hits: &[Hit]) {
        let most = self.numbers.len() + hits.len() + case.rules.len();
        if most > self.map().len() {
            self.observers.0 = observer(most.next_multiple_of(256));
        }
        let map: &mut Map = self.observers.0.as_mut();
        let counts: &mut [u8] = map;
        counts.fill(0);
        for &(edge, count) in hits {
            let next = self.numbers.len();
            let total = &mut counts[*self.numbers.entry(edge).or_insert(next)];
            *total = total.saturating_add(count.min(255) as u8);
        }
        let is_invalid = case.body.codec().is_some_and(|it| it.reject);
        let rules = if is_invalid { 1 } else { case.rules.len() };
        for rule in case.rules.iter().take(rules) {
            let edge = FixedState::default().hash_one((rule, is_invalid));
            let next = self.numbers.len();
            let number = *self.numbers.entry(edge).or_insert(next);
            self.rules += usize::from(number == next);
            counts[number] = 1;
        }
        map.post_exec(&mut self.state, &(), &ExitKind::Ok)
            .expect(IN_MEMORY);
    }

    /// Whether the latest case did something that no entry does.
    pub fn is_novel(&mut self) -> bool {
        let (events, input) = (&mut NopEventManager::new(), &BytesInput::default());
        self.feedback
            .is_interesting(
                &mut self.state,
                events,
                input,
                &self.observers,
                &ExitKind::Ok,
            )
            .expect(IN_MEMORY)
    }

    /// Whether the latest case did all that an entry is kept for.
    pub fn repeats(&self, novelty: &Novelty) -> bool {
        let map = self.map();
        novelty.counts.iter().all(|&(at, count)| map[at] == count)
    }

    /// Adds the latest case, which [`Self::is_novel`].
    pub fn add(&mut self, bytes: Vec<u8>) -> (CorpusId, Novelty) {
        let mut entry = Testcase::new(BytesInput::new(bytes));
        let events = &mut NopEventManager::new();
        self.feedback
            .append_metadata(&mut self.state, events, &self.observers, &mut entry)
            .expect(IN_MEMORY);
        let places = &entry
            .metadata::<MapNoveltiesMetadata>()
            .expect(IN_MEMORY)
            .list;
        self.is_kept.resize(self.numbers.len(), false);
        let novelty = Novelty {
            counts: places.iter().map(|&at| (at, self.map()[at])).collect(),
            has_new_edge: places.iter().any(|&at| !self.is_kept[at]),
        };
        places.iter().for_each(|&at| self.is_kept[at] = true);
        let id = self.state.corpus_mut().add(entry).expect(IN_MEMORY);
        self.scheduler.on_add(&mut self.state, id).expect(IN_MEMORY);
        (id, novelty)
    }

    /// Gives an entry other bytes.
    pub fn replace(&mut self, id: CorpusId, bytes: Vec<u8>) {
        let entry = self.state.corpus().get(id).expect(IN_MEMORY);
        entry.borrow_mut().set_input(BytesInput::new(bytes));
    }

    /// The entry whose turn it is, if there is any.
    pub fn next_turn(&mut self) -> Option<CorpusId> {
        let id = self.scheduler.next(&mut self.state).ok()?;
        let mut entry = self.state.corpus().get(id).expect(IN_MEMORY).borrow_mut();
        let turns = entry.scheduled_count() + 1;
        entry.set_scheduled_count(turns);
        Some(id)
    }
}
