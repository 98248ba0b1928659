//! What is particular to jalapenojson in judging a codec.

use crate::Unusable;

pub(crate) fn rules() -> Result<Box<dyn super::Rules>, Unusable> {
    Err(Unusable("jalapenojson has no judge yet".into()))
}
