//! Stream operators as plain synchronous structs.
