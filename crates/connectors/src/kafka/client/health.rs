//! Hears what a client reports beside its messages. librdkafka reconnects and retries by itself,
//! so once a job runs, a lost connection is only worth a warning.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::ConsumerContext;
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode};
use rdkafka::producer::{DeliveryResult, ProducerContext};
use rdkafka::{ClientContext, Message, TopicPartitionList};

const WARNING_INTERVAL: Duration = Duration::from_secs(30);

pub struct Health {
    servers: String,
    state: Mutex<State>,
}

#[derive(Clone, Default)]
pub struct State {
    /// Why the last connection failed.
    pub reason: Option<String>,
    /// The credentials or the certificates were refused, which trying again will not mend.
    pub refusal: Option<RDKafkaErrorCode>,
    /// Every broker has been tried, without success.
    pub all_down: bool,
    /// The topic of the first message that could not be delivered, and why.
    pub undelivered: Option<(String, RDKafkaErrorCode)>,
    is_running: bool,
    warned_at: Option<Instant>,
    events: u64,
}

impl Health {
    pub fn new(servers: &str) -> Self {
        Self { servers: servers.into(), state: Mutex::default() }
    }

    pub fn state(&self) -> State {
        self.state.lock().clone()
    }

    /// Start-up is over, so trouble is no longer someone else's to report.
    pub fn set_running(&self) {
        self.state.lock().is_running = true;
    }

    /// Calls `poll`, which serves one event at most, until the client has none left.
    pub fn serve(&self, mut poll: impl FnMut() -> bool) {
        let events = || self.state.lock().events;
        loop {
            let before = events();
            if !poll() && events() == before {
                return;
            }
        }
    }

    pub fn warn(&self, trouble: impl std::fmt::Display) {
        let mut state = self.state.lock();
        if state.is_running && state.warned_at.is_none_or(|at| at.elapsed() > WARNING_INTERVAL) {
            state.warned_at = Some(Instant::now());
            log::warn!("Kafka at {}: {trouble}; trying again", self.servers);
        }
    }
}

impl ClientContext for Health {
    fn log(&self, level: RDKafkaLogLevel, facility: &str, message: &str) {
        log::debug!("librdkafka {level:?} {facility}: {message}");
        let mut state = self.state.lock();
        state.events += 1;
        if facility == "FAIL" && state.refusal.is_none() {
            state.reason = message.split_once("]: ").map(|(_thread, reason)| reason.into());
        }
    }

    fn error(&self, error: KafkaError, reason: &str) {
        use RDKafkaErrorCode::*;
        let mut state = self.state.lock();
        state.events += 1;
        match error.rdkafka_error_code() {
            Some(AllBrokersDown) => {
                state.all_down = true;
                return;
            }
            Some(code @ (Authentication | SSL)) => state.refusal = Some(code),
            Some(BrokerTransportFailure | Resolve)
                if state.refusal.is_none() || state.is_running => {}
            _ => return log::debug!("librdkafka: {reason}"),
        }
        state.reason = Some(reason.into());
        drop(state);
        self.warn(reason);
    }
}

impl ConsumerContext for Health {
    fn commit_callback(&self, result: KafkaResult<()>, _: &TopicPartitionList) {
        self.state.lock().events += 1;
        if let Err(error) = result {
            self.warn(format_args!("offsets were not committed to the group ({error})"));
        }
    }
}

impl ProducerContext for Health {
    type DeliveryOpaque = ();

    fn delivery(&self, result: &DeliveryResult<'_>, (): ()) {
        let mut state = self.state.lock();
        state.events += 1;
        if let Err((error, message)) = result {
            let code = error.rdkafka_error_code().unwrap_or(RDKafkaErrorCode::Unknown);
            state.undelivered.get_or_insert_with(|| (message.topic().into(), code));
        }
    }
}
