//! Turns references to a specification into a coverage matrix.
