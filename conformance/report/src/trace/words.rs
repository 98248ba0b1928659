//! The small vocabularies of a trace.

use wireproof_vectors::vocabulary;

vocabulary! {
    /// What a reference is evidence of.
    Kind {
        /// Code that enforces the rule.
        Implementation = "implementation",
        /// Code that tests it.
        Test = "test",
        /// A stored case.
        Vector = "vector",
        /// A fuzz target, generator or oracle.
        Fuzz = "fuzz",
        /// Nothing: the mention is only listed.
        Doc = "doc",
        /// Code that is right by construction, and so needs no test.
        Implication = "implication",
        /// A decision not to follow it.
        Exception = "exception",
        /// Work that is still to do, which counts for nothing.
        Todo = "todo",
    }
}

vocabulary! {
    /// What a rule needs to count as covered.
    Need {
        /// A site that enforces it.
        Implementation = "implementation",
        /// A test or a vector; with run reports, a case that passed and none that failed.
        Test = "test",
        /// For a rule about input bytes, a fuzz reference; with campaign reports, a target that reached it.
        Fuzz = "fuzz",
    }
}

vocabulary! {
    /// How well a rule or a statement is covered.
    Status {
        /// It has all that it needs.
        Covered = "covered",
        /// It has some of it.
        Partial = "partial",
        /// It has none of it.
        Missing = "missing",
        /// One of its cases failed.
        Failing = "failing",
        /// All that it lacks is waived.
        Waived = "waived",
        /// It needs nothing.
        Untestable = "untestable",
    }
}

vocabulary! {
    /// A kind of fault in a text.
    Fault {
        /// MUST, SHOULD or MAY where no ID applies.
        RequirementWithoutId = "requirement-without-id",
        /// A second definition.
        RepeatedId = "repeated-id",
        /// A reference to an ID that is not defined.
        BrokenCrossReference = "broken-cross-reference",
        /// A code fence that hides the rest of the text.
        UnclosedFence = "unclosed-fence",
        /// A clause whose number does not follow the one before it.
        NumberingGap = "numbering-gap",
        /// A line that looks meant to open a rule, and does not.
        NearOpening = "near-opening",
    }
}

vocabulary! {
    /// What became of a rule in an edited text.
    Change {
        /// Its words are different.
        Changed = "changed",
        /// The text has it, and the catalogue does not.
        Added = "added",
        /// The text no longer has it.
        Removed = "removed",
        /// The catalogue has it, and no text ever did.
        Unanchored = "unanchored",
        /// It has no digest to be compared with.
        Unrecorded = "unrecorded",
    }
}

impl Change {
    /// The change as the rest of a sentence about the rule.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Changed => "has new words",
            Self::Added => "is in the text but not in the catalogue",
            Self::Removed => "is no longer in the text",
            Self::Unanchored => "is in the catalogue but in no text",
            Self::Unrecorded => "has no digest yet",
        }
    }
}
