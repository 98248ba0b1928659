//! What is particular to TDBIN in judging a codec.

use crate::Unusable;

pub(crate) fn rules() -> Result<Box<dyn super::Rules>, Unusable> {
    Err(Unusable("TDBIN has no judge yet".into()))
}
