//! The results of wireproof and every form they are shown in.
