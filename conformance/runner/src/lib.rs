//! Drives an implementation through wireproof's cases and judges it.
