//! Replacing what a running server offers, and telling its clients.

mod files;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::{Stream, stream};
use matimo_runtime::{BoxFuture, Error, Result, Toolset};
use rmcp::model::ServerNotification;
use tokio::sync::watch;

use self::files::Fingerprint;
use super::catalog::Catalog;
#[cfg(feature = "skills")]
use super::skills::Skills;

const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// What a server offers now.
pub struct Content {
    catalog: watch::Sender<Arc<Catalog>>,
    has_reloader: AtomicBool,
    #[cfg(feature = "skills")]
    pub skills: Skills,
    skills_changed: watch::Sender<()>,
}

impl Content {
    pub fn new(tools: Toolset) -> Arc<Self> {
        Arc::new(Self {
            catalog: watch::Sender::new(Catalog::new(tools)),
            has_reloader: AtomicBool::new(false),
            #[cfg(feature = "skills")]
            skills: Skills::default(),
            skills_changed: watch::Sender::new(()),
        })
    }

    /// The current snapshot. A request keeps the one that it began with.
    pub fn catalog(&self) -> Arc<Catalog> {
        self.catalog.borrow().clone()
    }

    /// Takes a new snapshot if a bound tool's contract has been replaced.
    pub fn refresh(&self) {
        self.catalog.send_if_modified(|catalog| {
            let is_stale = catalog.tools.generation() != catalog.generation;
            if is_stale {
                *catalog = Catalog::new(catalog.tools.clone());
            }
            is_stale
        });
    }

    pub fn can_change(&self) -> bool {
        self.has_reloader.load(Ordering::Relaxed) || self.catalog().tools.has_replaceable_tools()
    }

    /// A notification for each change from now on. Changes that come together make one.
    pub fn changes(self: &Arc<Self>) -> impl Stream<Item = ServerNotification> + Send + Sync + use<> {
        let watched = (self.clone(), self.catalog.subscribe(), self.skills_changed.subscribe());
        stream::unfold(watched, |(content, mut tools, mut skills)| async {
            let catalog = content.catalog();
            let notification = tokio::select! {
                () = catalog.tools.changed_since(catalog.generation) => {
                    content.refresh();
                    tools.mark_unchanged();
                    ServerNotification::ToolListChangedNotification(Default::default())
                }
                _ = tools.changed() => ServerNotification::ToolListChangedNotification(Default::default()),
                _ = skills.changed() => ServerNotification::ResourceListChangedNotification(Default::default()),
            };
            Some((notification, (content, tools, skills)))
        })
    }
}

/// Replaces the tools of a running [`Server`](super::Server). Clones are cheap.
///
/// ```no_run
/// # use matimo_mcp::Server;
/// # use matimo_runtime::{Result, Toolset};
/// # async fn run(load: fn() -> Result<Toolset>) -> Result<()> {
/// let server = Server::new(load()?);
/// tokio::spawn(server.reloader().watch(["tools"], load));
/// server.serve_stdio().await
/// # }
/// ```
#[derive(Clone)]
pub struct Reloader(Arc<Content>);

impl Reloader {
    pub(super) fn new(content: Arc<Content>) -> Self {
        content.has_reloader.store(true, Ordering::Relaxed);
        Self(content)
    }

    /// Serves these tools, with their client and so with its rules and policy, to every later
    /// request, and tells clients that the list has changed. Calls that have started end on the old
    /// ones. Any folders of skills are read again, which blocks.
    ///
    /// # Errors
    ///
    /// Fails if two tools would have one name in MCP, or a folder of skills can't be read. The old
    /// tools are then still served.
    pub fn replace(&self, tools: Toolset) -> Result<()> {
        let catalog = Catalog::new(tools);
        catalog.check()?;
        #[cfg(feature = "skills")]
        if self.0.skills.reload()? {
            self.0.skills_changed.send_replace(());
        }
        self.0.catalog.send_replace(catalog);
        Ok(())
    }

    /// Calls `load` and [`replace`](Self::replace) whenever one of these files, or a file in one of
    /// these folders, changes, until the future is dropped. If loading fails, the error is logged
    /// and the old tools are still served.
    pub fn watch(
        &self,
        paths: impl IntoIterator<Item = impl Into<PathBuf>>,
        load: impl Fn() -> Result<Toolset> + Send + Sync + 'static,
    ) -> BoxFuture<'static, ()> {
        let (paths, reloader): (Arc<[PathBuf]>, _) = (paths.into_iter().map(Into::into).collect(), self.clone());
        let loaded = Fingerprint::of(&paths);
        Box::pin(poll(paths, loaded, Arc::new(move || reloader.replace(load()?))))
    }
}

/// Polling also works on network and container mounts, which send no change events.
async fn poll(paths: Arc<[PathBuf]>, mut loaded: Fingerprint, reload: Arc<dyn Fn() -> Result<()> + Send + Sync>) {
    let mut previous = loaded;
    loop {
        tokio::time::sleep(POLL_INTERVAL).await;
        let (paths, reload) = (paths.clone(), reload.clone());
        let Ok(current) = tokio::task::spawn_blocking(move || Fingerprint::of(&paths)).await else { return };
        // Files that are still changing may be half written.
        if std::mem::replace(&mut previous, current) != current || current == loaded {
            continue;
        }
        loaded = current;
        match tokio::task::spawn_blocking(move || reload()).await.unwrap_or_else(|panic| Err(Error::failed(panic))) {
            Ok(()) => tracing::info!("reloaded the tools"),
            Err(error) => tracing::error!("the tools were not reloaded, and the old ones are still served: {error}"),
        }
    }
}

impl fmt::Debug for Reloader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Reloader").field(&self.0.catalog().tools).finish()
    }
}
