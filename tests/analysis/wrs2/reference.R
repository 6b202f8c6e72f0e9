# Writes reference.csv: what WRS2 1.1.7 gives for designs.csv, whose values are log-normal draws.
# Run it in this folder with `Rscript reference.R`. The tests need only its output.
library(WRS2)
set.seed(1)
designs <- read.csv("designs.csv")
rows <- NULL
for (name in unique(designs$design)) {
  wide <- designs[designs$design == name, ]
  values <- do.call(rbind, lapply(strsplit(wide$blocks, " "), as.numeric))
  long <- data.frame(
    id = factor(row(values)), block = factor(col(values)), value = c(values),
    condition = factor(wide$condition[row(values)])
  )
  long <- long[order(long$id), ]
  add <- function(test, effect, statistic = NA, df2 = NA, p = NA, low = NA, high = NA) {
    rows <<- rbind(rows, data.frame(design = name, test, effect, statistic, df2, p, low, high))
  }
  model <- value ~ condition * block
  anova <- bwtrim(model, id, long)
  add("bwtrim", "condition", anova$Qa, anova$A.df[2], anova$A.p.value)
  add("bwtrim", "block", anova$Qb, anova$B.df[2], anova$B.p.value)
  add("bwtrim", "condition:block", anova$Qab, anova$AB.df[2], anova$AB.p.value)
  add("bootstrap", "condition", p = sppba(model, id, long, nboot = 1000)$p.value)
  add("bootstrap", "block", p = sppbb(model, id, long, nboot = 3000)$p.value)
  add("bootstrap", "condition:block", p = sppbi(model, id, long, nboot = 3000)$p.value)

  first <- long[long$block == 1, ]
  one_way <- t1way(value ~ condition, first, nboot = 2)
  add("t1way", "condition", one_way$test, one_way$df2, one_way$p.value)
  pair <- droplevels(first[first$condition %in% c("a", "b"), ])
  y <- yuen(value ~ condition, pair)
  add("yuen", "condition", y$diff, y$df, y$p.value, y$conf.int[1], y$conf.int[2])
  d <- akp.effect(value ~ condition, pair, nboot = 3000)
  add("akp", "condition", d$AKPeffect, low = d$AKPci[1], high = d$AKPci[2])
}
write.csv(rows, "reference.csv", row.names = FALSE, quote = FALSE, na = "")
