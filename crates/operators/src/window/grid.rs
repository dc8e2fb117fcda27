use weir_plan::WindowShape;

/// Where the windows of `TUMBLE`, `HOP` and `CUMULATE` lie. Ends are `stride` apart.
#[derive(Clone, Copy)]
pub struct Grid {
    size: i64,
    stride: i64,
    offset: i64,
    cumulative: bool,
    /// The longest span that no window's bound cuts.
    pane: i64,
}

impl Grid {
    pub fn new(shape: &WindowShape) -> Self {
        let (size, stride, offset) = match *shape {
            WindowShape::Tumble { size, offset } => (size, size, offset),
            WindowShape::Hop { size, slide: stride, offset }
            | WindowShape::Cumulate { size, step: stride, offset } => (size, stride, offset),
            WindowShape::Session { .. } => unreachable!("sessions follow their rows"),
        };
        let (mut pane, mut rest) = (size, stride);
        while rest != 0 {
            (pane, rest) = (rest, pane % rest);
        }
        Self {
            size,
            stride,
            offset,
            cumulative: matches!(shape, WindowShape::Cumulate { .. }),
            pane,
        }
    }

    pub fn overlaps(&self) -> bool {
        self.stride < self.size
    }

    #[inline]
    pub fn pane_of(&self, time: i64) -> i64 {
        time - (time - self.offset).rem_euclid(self.pane)
    }

    #[inline]
    pub fn first_end_after(&self, time: i64) -> i64 {
        time - (time - self.offset - self.size).rem_euclid(self.stride) + self.stride
    }

    #[inline]
    pub fn start_of(&self, end: i64) -> i64 {
        if self.cumulative {
            end - 1 - (end - 1 - self.offset).rem_euclid(self.size)
        } else {
            end - self.size
        }
    }

    /// The start and end of each window that holds `time` and is not closed, earliest first.
    #[inline]
    pub fn open_windows(&self, time: i64, closed_through: i64) -> impl Iterator<Item = (i64, i64)> {
        let first = self.first_end_after(time.max(closed_through.min(time + self.size) + 1));
        std::iter::successors(Some(first), |end| Some(end + self.stride))
            .map(|end| (self.start_of(end), end))
            .take_while(move |(start, _)| *start <= time)
    }

    /// Whether `time` is in some window, and all that it is in are closed.
    pub fn is_late(&self, time: i64, closed_through: i64) -> bool {
        time <= closed_through
            && self.open_windows(time, closed_through).next().is_none()
            && self.open_windows(time, i64::MIN).next().is_some()
    }
}
