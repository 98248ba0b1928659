//! Pointer graphs with long chains, shared parts and cycles, whose depth and cost are known.

use arbitrary::Unstructured;
use wireproof_tdbin::pointer::{Element, Pointer, Size};

use wireproof_core::fuzz::Choose;

/// The slots of a `Node`, one for each [`Shape`].
const SLOTS: usize = 5;
const NODE: Size = Size::new(0, SLOTS as u16);

/// Chains that end on both sides of the depth limit, alone or joined.
const CHAINS: [usize; 10] = [0, 0, 0, 0, 1, 20, 31, 60, 62, 63];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    Node,
    /// A composite list of so many nodes.
    Rows(u32),
    Pointers(u32),
    Units(u32),
    Bytes(u32),
}

impl Shape {
    /// The slot of a node that may point to this.
    fn slot(self) -> usize {
        match self {
            Self::Node => 0,
            Self::Rows(_) => 1,
            Self::Pointers(_) => 2,
            Self::Units(_) => 3,
            Self::Bytes(_) => 4,
        }
    }

    fn words(self) -> usize {
        match self {
            Self::Node => SLOTS,
            Self::Rows(count) => 1 + SLOTS * count as usize,
            Self::Pointers(count) => count as usize,
            Self::Units(_) => 0,
            Self::Bytes(count) => count.div_ceil(8) as usize,
        }
    }

    /// A word of this object that may point to `target`.
    fn source(self, u: &mut Unstructured<'_>, target: Self) -> Option<usize> {
        match self {
            Self::Node => Some(target.slot()),
            Self::Rows(count @ 1..) => Some(1 + SLOTS * u.below(count as usize) + target.slot()),
            Self::Pointers(count @ 1..) if target == Self::Node => Some(u.below(count as usize)),
            _ => None,
        }
    }

    fn pointer(self, offset: i32) -> Pointer {
        let list = |element, count| Pointer::List {
            offset,
            element,
            count,
        };
        match self {
            Self::Node => Pointer::Struct { offset, size: NODE },
            Self::Rows(count) => list(Element::Composite, count * SLOTS as u32),
            Self::Pointers(count) => list(Element::Pointer, count),
            Self::Units(count) => list(Element::Void, count),
            Self::Bytes(count) => list(Element::Byte, count),
        }
    }
}

#[derive(Clone, Debug)]
struct Object {
    shape: Shape,
    /// For each word, the object that it points to.
    targets: Vec<Option<usize>>,
}

/// A message in which every pointer is in bounds and of the kind that [`Graph::SCHEMA`] expects.
#[derive(Clone, Debug)]
pub struct Graph {
    /// The first is the root.
    objects: Vec<Object>,
    spare_words: usize,
}

/// What following every pointer of a [`Graph`] comes to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traversal {
    /// The pointers on the longest path, the root's included.
    pub depth: u64,
    /// The words visited, each as often as it is reached, without the root pointer.
    pub words: u64,
}

impl Graph {
    /// The schema of every graph; the root is `Node`.
    pub const SCHEMA: &str = "type Node { next: Option<Node>, rows: List<Node>, \
                              pointers: List<Option<Node>>, units: List<Unit>, bytes: Bytes }";

    /// With no entropy, one node.
    pub fn new(u: &mut Unstructured<'_>) -> Self {
        let mut graph = Self {
            objects: Vec::new(),
            spare_words: 0,
        };
        graph.push(Shape::Node);
        for _ in 0..u.below(10) {
            let count = u.pick(&[1, 2, 0, 3, 9]);
            let shapes = [
                Shape::Node,
                Shape::Rows(count),
                Shape::Pointers(count),
                Shape::Bytes(count * 7),
                Shape::Units(count),
                Shape::Units((1 << 29) - 1),
                Shape::Node,
            ];
            let (parent, shape) = (graph.any_object(u), u.pick(&shapes));
            let mut last = graph.push(shape);
            graph.link(u, parent, last);
            for _ in 0..u.pick(&CHAINS) {
                let next = graph.push(Shape::Node);
                graph.link(u, std::mem::replace(&mut last, next), next);
            }
        }
        for _ in 0..u.pick(&[0, 0, 1, 2, 5, 40]) {
            // Forward links only share; a backward one may close a cycle.
            let (one, other) = (graph.any_object(u), graph.any_object(u));
            match u.once_in(8) {
                true => graph.link(u, one, other),
                false if one != other => graph.link(u, one.min(other), one.max(other)),
                false => {}
            }
        }
        // Where sharing costs little, unreached words bring the budget to within a word of it.
        let shortfall = graph
            .traversal()
            .map_or(0, |it| it.words.saturating_sub(graph.words() as u64 - 1));
        if shortfall < 1000 && u.once_in(2) {
            graph.spare_words = (shortfall as usize + 1).saturating_sub(u.below(3));
        }
        graph
    }

    /// Favours the latest, which makes long paths.
    fn any_object(&self, u: &mut Unstructured<'_>) -> usize {
        self.objects.len()
            - 1
            - if u.once_in(2) {
                u.below(self.objects.len())
            } else {
                0
            }
    }

    fn push(&mut self, shape: Shape) -> usize {
        self.objects.push(Object {
            shape,
            targets: vec![None; shape.words()],
        });
        self.objects.len() - 1
    }

    fn link(&mut self, u: &mut Unstructured<'_>, from: usize, to: usize) {
        if let Some(word) = self.objects[from].shape.source(u, self.objects[to].shape) {
            self.objects[from].targets[word] = Some(to);
        }
    }

    /// The words of the body.
    pub fn words(&self) -> usize {
        1 + self.spare_words
            + self
                .objects
                .iter()
                .map(|it| it.targets.len())
                .sum::<usize>()
    }

    /// The bare body.
    pub fn body(&self) -> Vec<u8> {
        let mut starts = vec![1];
        self.objects
            .iter()
            .for_each(|it| starts.push(starts[starts.len() - 1] + it.targets.len()));
        let pointer = |at: usize, to: usize| {
            self.objects[to]
                .shape
                .pointer(starts[to] as i32 - at as i32 - 1)
        };
        let mut words = vec![Pointer::Null; self.words()];
        words[0] = pointer(0, 0);
        for (object, &start) in self.objects.iter().zip(&starts) {
            if let Shape::Rows(count) = object.shape {
                words[start] = Pointer::Struct {
                    offset: count as i32,
                    size: NODE,
                };
            }
            for (at, to) in (start..).zip(&object.targets) {
                words[at] = to.map_or(words[at], |to| pointer(at, to));
            }
        }
        words
            .iter()
            .flat_map(|word| word.to_word().to_le_bytes())
            .collect()
    }

    /// Worked out from the graph, not from its bytes. `None` if the root reaches a cycle.
    pub fn traversal(&self) -> Option<Traversal> {
        self.traverse(0, &mut vec![None; self.objects.len()])
    }

    /// `known` holds `Some(None)` for the objects on the current path.
    fn traverse(&self, index: usize, known: &mut [Option<Option<Traversal>>]) -> Option<Traversal> {
        if let Some(traversal) = known[index] {
            return traversal;
        }
        known[index] = Some(None);
        let targets = &self.objects[index].targets;
        let mut total = Traversal {
            depth: 1,
            words: targets.len() as u64,
        };
        for &target in targets.iter().flatten() {
            let below = self.traverse(target, known)?;
            total = Traversal {
                depth: total.depth.max(below.depth + 1),
                words: total.words.saturating_add(below.words),
            };
        }
        known[index] = Some(Some(total));
        Some(total)
    }
}
