//! Agent skills: folders with a `SKILL.md`, which rmcp reads and MCP carries as resources.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, Mutex};

use matimo_runtime::Result;
use rmcp::ErrorData;
use rmcp::handler::server::skill_catalog::{SkillCatalog, SkillCatalogError};
use rmcp::model::{Resource, Skill};

use super::{lock, misconfigured};

/// A catalog for each root. Where two have a skill of one path, the first root's is served.
#[derive(Default)]
pub struct Skills(Mutex<Vec<Arc<SkillCatalog>>>);

impl Skills {
    pub fn add(&self, root: &Path) -> Result<()> {
        let catalog = SkillCatalog::from_dir(root)
            .map_err(|error| misconfigured(format!("can't read the skills in {}: {error}", root.display())))?;
        lock(&self.0).push(Arc::new(catalog));
        Ok(())
    }

    /// Whether any skill has changed.
    pub fn reload(&self) -> Result<bool> {
        let changed = self.catalogs().iter().try_fold(false, |changed, catalog| Ok(catalog.reload()? || changed));
        changed.map_err(|error: SkillCatalogError| misconfigured(format!("can't read the skills: {error}")))
    }

    pub fn has_roots(&self) -> bool {
        !lock(&self.0).is_empty()
    }

    pub fn list(&self) -> Vec<Skill> {
        self.gather(SkillCatalog::skills, |skill| &skill.uri)
    }

    pub fn resources(&self) -> Vec<Resource> {
        self.gather(SkillCatalog::resources, |resource| &resource.uri)
    }

    /// The answer of the first catalog that has something at `uri`.
    pub fn find<T>(&self, uri: &str, look_up: impl Fn(&SkillCatalog, &str) -> Option<T>) -> Result<T, ErrorData> {
        self.catalogs().iter().find_map(|catalog| look_up(catalog, uri)).ok_or_else(|| {
            ErrorData::invalid_params(format!("no skill has `{uri:.200}`"), Some(serde_json::json!({"uri": uri})))
        })
    }

    fn gather<T>(&self, items: fn(&SkillCatalog) -> Vec<T>, uri: fn(&T) -> &String) -> Vec<T> {
        let mut seen = HashSet::new();
        self.catalogs()
            .iter()
            .flat_map(|catalog| items(catalog))
            .filter(|item| seen.insert(uri(item).clone()))
            .collect()
    }

    fn catalogs(&self) -> Vec<Arc<SkillCatalog>> {
        lock(&self.0).clone()
    }
}
