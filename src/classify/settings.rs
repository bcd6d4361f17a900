//! What to fit, and how.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Forest,
    Svm,
    Mlp,
    Stack,
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kernel {
    /// exp(-γ|x - y|²)
    Rbf,
    /// x·y
    Linear,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MlpForm {
    /// ReLU and dropout, Nadam, and early stopping.
    Relu,
    /// The gully paper's: sigmoid, and 2,000 rounds of gradient descent with momentum.
    Sigmoid,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    pub kind: Kind,
    pub trees: usize,
    pub kernel: Kernel,
    /// The RBF's. By default, 1 / the number of features that vary. Features are standardised.
    pub gamma: Option<f32>,
    /// The SVM's C.
    pub cost: f32,
    pub form: MlpForm,
    /// The widths of the hidden layers, or none for those of the form.
    pub hidden: Vec<usize>,
    /// The most epochs, or none for those of the form.
    pub epochs: Option<usize>,
    /// Keeps this many features, chosen by [`select_features`](super::select_features).
    pub select: Option<usize>,
    /// Lets every class count the same.
    pub balance: bool,
    /// Fits on at most this many samples of the first class, drawn at random.
    pub background: Option<usize>,
    /// The folds whose predictions a stack's regression is fitted to.
    pub stack_folds: usize,
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            kind: Kind::Forest,
            trees: 80,
            kernel: Kernel::Rbf,
            gamma: None,
            cost: 1.0,
            form: MlpForm::Relu,
            hidden: Vec::new(),
            epochs: None,
            select: None,
            balance: false,
            background: None,
            stack_folds: 3,
            seed: 1,
        }
    }
}

impl Settings {
    /// The passes that one fit takes, for [`Job::expect_passes`](crate::job::Job::expect_passes).
    pub fn passes(&self) -> usize {
        let fitting = if self.kind == Kind::Stack { super::stack::passes(self) } else { 1 };
        fitting + usize::from(self.select.is_some())
    }

    /// A learner fits on about this many samples at most.
    pub fn most_samples(&self) -> usize {
        // The SVM's time grows with their square.
        if self.kind == Kind::Svm { 25_000 } else { 100_000 }
    }
}
