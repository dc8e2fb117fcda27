//! Decoders and encoders between bytes and columns.
