//! A reference reader and encoder for jalapenojson.
