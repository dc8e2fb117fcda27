//! Huge pages make large state quick, and would double the memory of a job with little.

/// State on one worker from which they pay.
pub const WORTHWHILE_BYTES: usize = 2 << 20;

/// For the whole process. A job whose state grows allows them again.
pub fn allow_huge_pages(allowed: bool) {
    // A kernel that refuses changes only speed or size.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(!allowed);
    #[cfg(not(target_os = "linux"))]
    let _ = allowed;
}
