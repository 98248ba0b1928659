//! Generators and oracles for fuzzing TDBIN, TSVZ and jalapenojson.
