# Rscript bnlearn.R TABLE.csv CLASS JOB: prints the seconds that bnlearn takes, and its score.
suppressMessages(library(bnlearn))
arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[1], colClasses = "factor", na.strings = character(0))
target <- make.names(arguments[2])
columns <- setdiff(names(data), target)
class_arcs <- data.frame(from = target, to = columns)

jobs <- list(
  hc = function() score(hc(data, whitelist = class_arcs), data, type = "bic"),
  tan = function() {
    predict(bn.fit(tree.bayes(data, target), data, method = "bayes"), data, prob = TRUE)
    0
  },
  cv = function() {
    for (learner in c("naive.bayes", "tree.bayes"))
      bn.cv(data, learner, algorithm.args = list(training = target), k = 10, fit = "bayes",
            loss = "pred", loss.args = list(target = target))
    bn.cv(data, "hc", algorithm.args = list(whitelist = class_arcs), k = 10, fit = "bayes",
          loss = "pred", loss.args = list(target = target))
    0
  }
)
times <- c()
while (length(times) < 5 && sum(times) < 2)
  times <- c(times, system.time(value <- jobs[[arguments[3]]]())[["elapsed"]])
cat(sprintf("%.6f %.6f\n", median(times), value))
