//! Controls on what agents do: budgets and an audit log.
