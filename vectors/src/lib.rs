//! The rule catalogues and conformance cases of wireproof.
