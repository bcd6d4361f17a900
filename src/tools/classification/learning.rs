//! The options of the learners.

use super::labelled::Training;
use super::trained::Trained;
use crate::classify::{Kernel, Kind, MlpForm, ModelFile, Settings, Validation};
use crate::job::{Error, Result};
use crate::tools::Run;
use crate::tools::declare::{Arg, FileIn, choice, options};

choice!(Kind { Forest: "forest", Svm: "svm", Mlp: "mlp", Stack: "stack" });
choice!(Kernel { Rbf: "rbf", Linear: "linear" });
choice!(MlpForm { Relu: "relu", Sigmoid: "sigmoid" });

options! {
    /// Which model to fit, and how to test it.
    pub struct Learning {
        /// Model. A random forest, a support vector machine, a dense network, or a stack of the three. By default the forest.
        pub model: Option<Kind>,
        /// Balance classes. Lets every class count the same, so that rare ones are found more often, at some cost to the others.
        pub balance: bool,
        /// Folds. The accuracy is estimated by cross-validation in so many folds; 0 skips it.
        pub folds: u32 = "3" [at_most(100)],
        /// Share held out. Tests on one split instead of folds, such as 0.3 for 70/30.
        pub holdout: Option<f64> [above(0), at_most(0.9), advanced()],
        /// Features to select. Keeps so many, chosen to separate the classes best.
        pub select: Option<u32> [at_least(1), advanced()],
        /// Trees. In the forest.
        pub trees: u32 = "80" [at_least(1), at_most(10000), advanced()],
        /// Kernel. Of the support vector machine.
        pub kernel: Kernel = "rbf" [advanced()],
        /// Gamma. Of the rbf kernel, on standardised features. By default 1 divided by their number.
        pub gamma: Option<f64> [at_least(1e-9), at_most(1e3), advanced()],
        /// Cost. The support vector machine's C. Larger follows the samples more closely, and takes longer.
        pub cost: f64 = "1" [at_least(1e-6), at_most(1e6), advanced()],
        /// Activation. The network's: relu, with dropout and early stopping, or sigmoid, with plain gradient descent. By default relu.
        pub activation: Option<MlpForm> [advanced()],
        /// Hidden layers. Their widths; by default 128 for relu and 10,10 for sigmoid.
        pub hidden: Vec<u32> [at_least(1), at_most(4096), advanced()],
        /// Epochs. The most that the network trains for; by default 500 for relu and 2000 for sigmoid.
        pub epochs: Option<u32> [at_least(1), at_most(100000), advanced()],
    }
}

impl Learning {
    pub fn settings(&self, seed: u64) -> Settings {
        Settings {
            kind: self.model.unwrap_or(Kind::Forest),
            trees: self.trees as usize,
            kernel: self.kernel,
            gamma: self.gamma.map(|gamma| gamma as f32),
            cost: self.cost as f32,
            form: self.activation.unwrap_or(MlpForm::Relu),
            hidden: self.hidden.iter().map(|&width| width as usize).collect(),
            epochs: self.epochs.map(|epochs| epochs as usize),
            select: self.select.map(|count| count as usize),
            balance: self.balance,
            seed,
            ..Settings::default()
        }
    }

    /// Call it early, so that a wrong option is told before any work.
    pub fn validation(&self) -> Result<Validation> {
        match (self.holdout, self.folds) {
            (Some(share), _) => Ok(Validation::Split(share)),
            (None, 1) => {
                Err(Error::Usage("--folds takes 2 or more, or 0 for no validation".into()))
            }
            (None, folds) => Ok(Validation::Folds(folds as usize)),
        }
    }

    /// Validates, and then fits on all samples, within the present stage.
    pub fn train(&self, run: &Run, training: Training) -> Result<Trained> {
        Trained::fit(run.job, training, &self.settings(run.seed), self.validation()?)
            .inspect(|trained| trained.tell(run.job))
    }
}

impl Run<'_> {
    /// A saved model, and what messages call it. Like every input, it is never overwritten.
    pub(in crate::tools) fn model(&self, input: &FileIn) -> Result<(ModelFile, String)> {
        let open =
            |bytes: &[u8], name: &str| Ok((ModelFile::from_bytes(bytes, name)?, name.into()));
        match &input.source {
            Arg::Bytes(bytes) => open(bytes, "the model in memory"),
            Arg::Text(path) => {
                let unreadable = |cause| Error::Input(format!("cannot read {path}: {cause}"));
                let size = std::fs::metadata(path).map_err(unreadable)?.len() as usize;
                let _memory = self.job.budget().reserve(size, path, "check that it is a model")?;
                open(&std::fs::read(path).map_err(unreadable)?, path)
            }
            _ => Err(Error::Usage("a model file is needed, not a raster or layer".into())),
        }
    }
}
