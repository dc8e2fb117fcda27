//! librdkafka's batch calls, which the `rdkafka` crate does not wrap. Its calls for one message
//! each allocate, read the clock and take several locks, which costs more than decoding does.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_void};
use std::sync::Arc;
use std::time::Duration;
use std::{ptr, slice};

use rdkafka::bindings as rd;
use rdkafka::consumer::Consumer as _;
use rdkafka::error::RDKafkaErrorCode;
use rdkafka::producer::Producer as _;
use weir_core::{Diagnostic, Result};

use super::{Consumer, Partition, Producer};

type Wake = Arc<dyn Fn() + Send + Sync>;

fn c_name(topic: &str) -> Result<CString> {
    CString::new(topic).map_err(|_| Diagnostic::new("a topic's name holds a NUL character"))
}

/// # Safety
/// `start` is null, or points to `len` bytes that live as long as `'a`.
unsafe fn bytes<'a>(start: *const c_void, len: usize) -> Option<&'a [u8]> {
    // SAFETY: as the caller promises.
    (!start.is_null()).then(|| unsafe { slice::from_raw_parts(start.cast(), len) })
}

/// One queue for the messages of all of a consumer's partitions.
pub struct Inbox {
    queue: *mut rd::rd_kafka_queue_t,
    /// The partitions' own queues, which forward to `queue`.
    sources: Vec<*mut rd::rd_kafka_queue_t>,
    /// Boxed for a thin address, which the queue's callback is given.
    wake: Box<Wake>,
    consumer: Arc<Consumer>,
}

impl Inbox {
    /// `wake` is called whenever the queue stops being empty.
    pub fn new(consumer: Arc<Consumer>, wake: Wake) -> Self {
        unsafe extern "C" fn on_message(_: *mut rd::rd_kafka_t, wake: *mut c_void) {
            // SAFETY: this is the inbox's box, which is dropped only after the callback is unset.
            unsafe { (*wake.cast::<Wake>())() }
        }
        // SAFETY: the client is alive, and the inbox keeps it so.
        let queue = unsafe { rd::rd_kafka_queue_new(consumer.client().native_ptr()) };
        let inbox = Self { queue, sources: vec![], wake: Box::new(wake), consumer };
        let wake = ptr::from_ref::<Wake>(&inbox.wake).cast_mut().cast();
        // SAFETY: the queue is alive, and `wake` may be called from any thread.
        unsafe { rd::rd_kafka_queue_cb_event_enable(queue, Some(on_message), wake) };
        inbox
    }

    /// Takes a partition's messages. Call it before assigning the partition.
    pub fn attach(&mut self, partition: &Partition) -> Result<()> {
        let (client, topic) = (self.consumer.client().native_ptr(), c_name(&partition.topic)?);
        // SAFETY: the client and the name are alive during the call.
        let source =
            unsafe { rd::rd_kafka_queue_get_partition(client, topic.as_ptr(), partition.index) };
        if source.is_null() {
            return Err(Diagnostic::internal(format!("librdkafka has no queue for {partition}")));
        }
        // SAFETY: both queues are alive, and are reference-counted by librdkafka.
        unsafe { rd::rd_kafka_queue_forward(source, self.queue) };
        self.sources.push(source);
        Ok(())
    }

    /// Up to `limit` messages that are waiting.
    pub fn take(&self, limit: usize) -> Vec<Received<'_>> {
        let mut messages: Vec<Received<'_>> = Vec::with_capacity(limit);
        // SAFETY: there is room for `limit` pointers, which is what a `Received` is, and the call
        // says how many it wrote.
        unsafe {
            let count = rd::rd_kafka_consume_batch_queue(
                self.queue,
                0,
                messages.as_mut_ptr().cast(),
                limit,
            );
            messages.set_len(count.max(0) as usize);
        }
        messages
    }

    /// The partition's end when it was last fetched from. This asks no broker.
    pub fn known_end(&self, partition: &Partition) -> Option<i64> {
        let (client, topic) = (self.consumer.client().native_ptr(), c_name(&partition.topic).ok()?);
        let (mut low, mut high) = (-1, -1);
        // SAFETY: every pointer is valid during the call.
        unsafe {
            rd::rd_kafka_get_watermark_offsets(
                client,
                topic.as_ptr(),
                partition.index,
                &mut low,
                &mut high,
            )
        };
        (high >= 0).then_some(high)
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        // SAFETY: each queue is destroyed once, and before the client. The callback runs under the
        // queue's lock, so none is running once it is unset.
        unsafe {
            rd::rd_kafka_queue_cb_event_enable(self.queue, None, ptr::null_mut());
            self.sources.iter().for_each(|source| rd::rd_kafka_queue_destroy(*source));
            rd::rd_kafka_queue_destroy(self.queue);
        }
    }
}

/// A message, or a partition's error or end.
#[repr(transparent)]
pub struct Received<'a>(ptr::NonNull<rd::rd_kafka_message_t>, std::marker::PhantomData<&'a Inbox>);

impl Received<'_> {
    #[inline]
    fn fields(&self) -> &rd::rd_kafka_message_t {
        // SAFETY: the message is alive until this is dropped.
        unsafe { self.0.as_ref() }
    }

    #[inline]
    pub fn error(&self) -> Option<RDKafkaErrorCode> {
        self.fields().err.failure()
    }

    /// Equal for the messages of one partition, and cheaper to get than the topic's name.
    #[inline]
    pub fn partition_id(&self) -> (usize, i32) {
        (self.fields().rkt.addr(), self.fields().partition)
    }

    pub fn partition(&self) -> Option<Partition> {
        let rd::rd_kafka_message_t { rkt, partition, .. } = self.fields();
        // SAFETY: the message keeps its topic, and so the topic's name, alive.
        let name =
            (!rkt.is_null()).then(|| unsafe { CStr::from_ptr(rd::rd_kafka_topic_name(*rkt)) })?;
        Some(Partition { topic: name.to_string_lossy().into(), index: *partition })
    }

    #[inline]
    pub fn offset(&self) -> i64 {
        self.fields().offset
    }

    #[inline]
    pub fn key(&self) -> Option<&[u8]> {
        // SAFETY: the key lives as long as the message.
        unsafe { bytes(self.fields().key, self.fields().key_len) }
    }

    /// For an error, its description.
    #[inline]
    pub fn value(&self) -> Option<&[u8]> {
        // SAFETY: the value lives as long as the message.
        unsafe { bytes(self.fields().payload, self.fields().len) }
    }

    /// Milliseconds since 1970, and the Java client's word for who set them.
    pub fn timestamp(&self) -> (i64, &'static str) {
        use rd::rd_kafka_timestamp_type_t::*;
        let mut kind = RD_KAFKA_TIMESTAMP_NOT_AVAILABLE;
        // SAFETY: both pointers are valid during the call.
        let millis = unsafe { rd::rd_kafka_message_timestamp(self.0.as_ptr(), &mut kind) };
        match kind {
            RD_KAFKA_TIMESTAMP_NOT_AVAILABLE => (millis, "NoTimestampType"),
            RD_KAFKA_TIMESTAMP_CREATE_TIME => (millis, "CreateTime"),
            RD_KAFKA_TIMESTAMP_LOG_APPEND_TIME => (millis, "LogAppendTime"),
        }
    }

    pub fn leader_epoch(&self) -> Option<i32> {
        // SAFETY: the message is alive.
        Some(unsafe { rd::rd_kafka_message_leader_epoch(self.0.as_ptr()) })
            .filter(|epoch| *epoch >= 0)
    }

    pub fn headers(&self) -> impl Iterator<Item = (&[u8], Option<&[u8]>)> {
        let mut headers = ptr::null_mut();
        // SAFETY: both pointers are valid. The list belongs to the message, and stays null if
        // there is none.
        unsafe { rd::rd_kafka_message_headers(self.0.as_ptr(), &mut headers) };
        (0..if headers.is_null() { 0 } else { usize::MAX }).map_while(move |index| {
            let (mut name, mut value, mut len) = (ptr::null(), ptr::null(), 0);
            // SAFETY: on success the call has set all three, to data that the message owns.
            unsafe {
                let found =
                    rd::rd_kafka_header_get_all(headers, index, &mut name, &mut value, &mut len);
                found
                    .failure()
                    .is_none()
                    .then(|| (CStr::from_ptr(name).to_bytes(), bytes(value, len)))
            }
        })
    }
}

impl Drop for Received<'_> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this is the message's only owner.
        unsafe { rd::rd_kafka_message_destroy(self.0.as_ptr()) }
    }
}

trait ResponseCode {
    fn failure(self) -> Option<RDKafkaErrorCode>;
}

impl ResponseCode for rd::rd_kafka_resp_err_t {
    #[inline]
    fn failure(self) -> Option<RDKafkaErrorCode> {
        (self != Self::RD_KAFKA_RESP_ERR_NO_ERROR).then(|| self.into())
    }
}

/// A message's key and value.
pub type Outgoing<'a> = (Option<&'a [u8]>, Option<&'a [u8]>);

/// A producer's way to one topic.
pub struct Outlet {
    topic: *mut rd::rd_kafka_topic_t,
    _producer: Arc<Producer>,
}

// SAFETY: librdkafka's topic handles may be used from any thread.
unsafe impl Send for Outlet {}

impl Outlet {
    pub fn new(producer: Arc<Producer>, topic: &str) -> Result<Self> {
        let name = c_name(topic)?;
        // SAFETY: the client and the name are alive, and no configuration means the default one.
        let handle = unsafe {
            rd::rd_kafka_topic_new(producer.client().native_ptr(), name.as_ptr(), ptr::null_mut())
        };
        if handle.is_null() {
            return Err(Diagnostic::new(format!("cannot write to topic `{topic}`")));
        }
        Ok(Self { topic: handle, _producer: producer })
    }

    /// Queues copies of the messages, or gives the index of the first that was refused, and why.
    /// When the queue is full, all after that one are refused too.
    pub fn send(
        &self,
        partition: Option<i32>,
        messages: &[Outgoing<'_>],
    ) -> Result<(), (usize, RDKafkaErrorCode)> {
        let raw = |part: Option<&[u8]>| {
            part.map_or((ptr::null_mut(), 0), |bytes| {
                (bytes.as_ptr().cast_mut().cast(), bytes.len())
            })
        };
        let message = |(key, value): &Outgoing<'_>| {
            let ((key, key_len), (payload, len)) = (raw(*key), raw(*value));
            let err = rd::rd_kafka_resp_err_t::RD_KAFKA_RESP_ERR_NO_ERROR;
            rd::rd_kafka_message_t {
                err,
                rkt: ptr::null_mut(),
                partition: 0,
                payload,
                len,
                key,
                key_len,
                offset: 0,
                _private: ptr::null_mut(),
            }
        };
        let mut batch: Vec<_> = messages.iter().map(message).collect();
        // SAFETY: the batch and the bytes it points to are alive during the call, which copies the
        // bytes and writes only each message's `err`.
        unsafe {
            rd::rd_kafka_produce_batch(
                self.topic,
                partition.unwrap_or(-1),
                rd::RD_KAFKA_MSG_F_COPY,
                batch.as_mut_ptr(),
                batch.len() as i32,
            );
        }
        batch
            .iter()
            .enumerate()
            .find_map(|(index, message)| Some((index, message.err.failure()?)))
            .map_or(Ok(()), Err)
    }
}

impl Drop for Outlet {
    fn drop(&mut self) {
        // SAFETY: the handle is destroyed once, and before the client.
        unsafe { rd::rd_kafka_topic_destroy(self.topic) }
    }
}

/// Waits until nothing is in flight, and says whether that is so. The crate's `flush` would sleep
/// for 100 ms however soon the answer came.
pub fn flush(producer: &Producer, timeout: Duration) -> bool {
    // SAFETY: the client is alive.
    let code =
        unsafe { rd::rd_kafka_flush(producer.client().native_ptr(), timeout.as_millis() as i32) };
    code.failure().is_none()
}
