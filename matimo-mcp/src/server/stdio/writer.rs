//! Writing lines, and knowing when the client has fallen behind in reading them.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::io::AsyncWriteExt;
use tokio::sync::{Mutex, Notify};

use super::Output;

const MAX_UNWRITTEN_BYTES: usize = 4 << 20;

pub struct Writer {
    output: Mutex<Output>,
    unwritten_bytes: AtomicUsize,
    written: Notify,
}

/// A line that counts as unwritten until it is dropped.
struct Unwritten {
    writer: Arc<Writer>,
    line: Vec<u8>,
}

impl Drop for Unwritten {
    fn drop(&mut self) {
        self.writer.unwritten_bytes.fetch_sub(self.line.len(), Ordering::Relaxed);
        self.writer.written.notify_one();
    }
}

impl Writer {
    pub fn new(output: Output) -> Arc<Self> {
        Arc::new(Self { output: Mutex::new(output), unwritten_bytes: AtomicUsize::new(0), written: Notify::new() })
    }

    pub fn write(self: &Arc<Self>, mut line: Vec<u8>) -> impl Future<Output = io::Result<()>> + Send + use<> {
        line.push(b'\n');
        self.unwritten_bytes.fetch_add(line.len(), Ordering::Relaxed);
        let unwritten = Unwritten { writer: self.clone(), line };
        async move {
            let mut output = unwritten.writer.output.lock().await;
            output.write_all(&unwritten.line).await?;
            output.flush().await
        }
    }

    pub fn is_behind(&self) -> bool {
        self.unwritten_bytes.load(Ordering::Relaxed) > MAX_UNWRITTEN_BYTES
    }

    pub async fn caught_up(&self) {
        while self.is_behind() {
            self.written.notified().await;
        }
    }
}
