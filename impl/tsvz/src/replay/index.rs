//! Finds an entry's number by the hash of its key.
//!
//! A large replay spends its time waiting for memory. A library table hides where a lookup will
//! land; with plain linear probing, the places for many keys can be fetched at once.

/// Holds the hash too, so that growing reads no keys.
#[derive(Clone, Copy)]
struct Slot {
    hash: u32,
    entry: u32,
}

const VACANT: Slot = Slot {
    hash: 0,
    entry: u32::MAX,
};

pub(super) struct Index {
    /// A power of two of them, over a third vacant.
    slots: Vec<Slot>,
    len: usize,
}

impl Default for Index {
    fn default() -> Self {
        Self::with_room_for(0)
    }
}

impl Index {
    fn with_room_for(len: usize) -> Self {
        Self {
            slots: vec![VACANT; (len * 8 / 5 + 8).next_power_of_two()],
            len: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Brings the start of each hash's search into the cache, without waiting for one by one.
    pub fn prefetch(&self, hashes: &[u32]) {
        std::hint::black_box(
            hashes
                .iter()
                .fold(0, |sum, &hash| sum ^ self.slots[self.home(hash)].entry),
        );
    }

    /// The entries whose keys have this hash.
    pub fn candidates(&self, hash: u32) -> impl Iterator<Item = usize> {
        let same_hash = self
            .run_from(self.home(hash))
            .filter(move |(_, slot)| slot.hash == hash);
        same_hash.map(|(_, slot)| slot.entry as usize)
    }

    pub fn insert(&mut self, hash: u32, entry: usize) {
        if self.len * 8 >= self.slots.len() * 5 {
            self.renumber(|entry| entry);
        }
        let home = self.home(hash);
        let vacant = self.wrap(home + self.run_from(home).count());
        self.slots[vacant] = Slot {
            hash,
            entry: entry as u32,
        };
        self.len += 1;
    }

    pub fn remove(&mut self, hash: u32, entry: usize) {
        let Some((mut gap, _)) = self
            .run_from(self.home(hash))
            .find(|(_, slot)| slot.entry as usize == entry)
        else {
            return;
        };
        // A search ends at a vacant slot, so whatever lies beyond its home moves up into the gap.
        let mut at = self.wrap(gap + 1);
        while self.slots[at].entry != VACANT.entry {
            if self.wrap(at.wrapping_sub(self.home(self.slots[at].hash)))
                >= self.wrap(at.wrapping_sub(gap))
            {
                self.slots[gap] = self.slots[at];
                gap = at;
            }
            at = self.wrap(at + 1);
        }
        self.slots[gap] = VACANT;
        self.len -= 1;
    }

    /// Gives each entry a new number, and the index the size that suits it now.
    pub fn renumber(&mut self, new_number: impl Fn(usize) -> usize) {
        let old = std::mem::replace(self, Self::with_room_for(self.len));
        for slot in old
            .slots
            .into_iter()
            .filter(|slot| slot.entry != VACANT.entry)
        {
            self.insert(slot.hash, new_number(slot.entry as usize));
        }
    }

    fn home(&self, hash: u32) -> usize {
        self.wrap(hash as usize)
    }

    fn wrap(&self, position: usize) -> usize {
        position & (self.slots.len() - 1)
    }

    /// The slots from `start` up to the next vacant one.
    fn run_from(&self, start: usize) -> impl Iterator<Item = (usize, Slot)> {
        let slots = (start..)
            .map(|at| self.wrap(at))
            .map(|at| (at, self.slots[at]));
        slots.take_while(|(_, slot)| slot.entry != VACANT.entry)
    }
}
