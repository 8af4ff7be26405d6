//! What source programs mean: the reference for every later stage.
