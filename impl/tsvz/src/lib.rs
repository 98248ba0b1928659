//! A reference reader, writer, command-line tool and handler for TSVZ.
