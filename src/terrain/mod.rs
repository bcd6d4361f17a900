//! Local terrain indices and landforms.
