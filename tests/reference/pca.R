# Reference values for pca. Run from the project's root: Rscript tests/reference/pca.R
# The tables under `wide` and `ill_scaled` are simulated here. The others are credited in data/README.md.
suppressMessages({ library(FactoMineR); library(psych); library(jsonlite) })
set.seed(5)

crime <- read.csv("data/statecrime.csv", row.names = 1)
iris <- read.csv("data/iris.csv", stringsAsFactors = TRUE)
plain <- function(x) unname(unclass(as.matrix(x)))[, , drop = FALSE]

by_prcomp <- function(x, scale) {
  fit <- prcomp(x, scale. = scale)
  k <- seq_len(min(nrow(x) - 1, ncol(x)))
  list(eigenvalues = fit$sdev[k]^2, eigenvectors = plain(fit$rotation[, k]),
       loadings = plain(cor(x, fit$x[, k])), scores = plain(head(fit$x[, k], 6)))
}
wide <- round(matrix(rnorm(6 * 30), 6) %*% diag(runif(30, 1, 9)), 2)
ill_scaled <- signif(matrix(rnorm(25 * 5), 25) %*% matrix(rnorm(25), 5) %*% diag(10^c(6, 3, 0, -3, -6)), 8)

factominer <- PCA(crime, ncp = 2, ind.sup = 9, quanti.sup = 7, graph = FALSE)
species <- PCA(iris, ncp = 2, quali.sup = 5, graph = FALSE)
setosa <- prcomp(iris[1:4], scale. = TRUE)$x[1:50, 1:2]
ellipse <- car::ellipse(colMeans(setosa), cov(setosa) / 50, sqrt(2 * 49 / 48 * qf(0.95, 2, 48)),
                        draw = FALSE, segments = 5000)

# R stops varimax early by default, and promax always does, so both start from a converged varimax.
loadings <- unclass(principal(crime, 3, rotate = "none")$loadings)
turned <- unclass(varimax(loadings, eps = 1e-15)$loadings)
oblique <- promax(turned)
by_psych <- function(rotate) {
  fit <- principal(crime, 3, rotate = rotate, eps = 1e-15)
  list(loadings = plain(fit$loadings), scores = plain(head(fit$scores)), communality = unname(fit$communality),
       uniqueness = unname(fit$uniquenesses), variances = unname(fit$Vaccounted[1, ]))
}
phi <- solve(crossprod(oblique$rotmat))

fit <- prcomp(crime, scale. = TRUE)
n <- nrow(crime)
rest <- fit$sdev[-(1:2)]^2
# Given the eigenvalues, Q is a ratio of quadratic forms in normal variables. Imhof's integral gives its tail.
q_limit <- function(chance) uniroot(function(q) {
  w <- c(rest * (n - 1)^2 / n, rep(0, n - 1 - length(rest))) / q - 1
  integrand <- Vectorize(function(u) sin(sum(atan(w * u)) / 2) / (u * prod(1 + (w * u)^2)^0.25))
  0.5 + integrate(integrand, 0, Inf, rel.tol = 1e-10)$value / pi - chance
}, c(1, 20), tol = 1e-10)$root
noise <- function(sds) apply(replicate(20000, {
  prcomp(scale(matrix(rnorm(n * length(sds)), n)) %*% diag(sds))$sdev^2
}), 1, quantile, 0.95)

flowers <- iris[1:4]
resampled <- function(scale) {
  own <- prcomp(flowers, scale. = scale)
  draws <- replicate(20000, {
    x <- flowers[sample(150, replace = TRUE), ]
    again <- prcomp(x, scale. = scale)
    c(again$sdev[1:2]^2, cor(x, again$x[, 1]) * sign(sum(again$rotation[, 1] * own$rotation[, 1])))
  })
  limits <- t(apply(draws, 1, quantile, c(0.025, 0.975)))
  list(eigenvalues = plain(limits[1:2, ]), loadings = plain(limits[-(1:2), ] * sign(own$rotation[3, 1])))
}

write_json(list(
  tables = list(wide = wide, ill_scaled = ill_scaled),
  prcomp = list(
    crime = list(scaled = by_prcomp(crime, TRUE), unscaled = by_prcomp(crime, FALSE)),
    wide = list(scaled = by_prcomp(wide, TRUE), unscaled = by_prcomp(wide, FALSE)),
    ill_scaled = list(scaled = by_prcomp(ill_scaled, TRUE), unscaled = by_prcomp(ill_scaled, FALSE))),
  adequacy = list(kmo = KMO(crime)$MSA, each = unname(KMO(crime)$MSAi), bartlett = cortest.bartlett(cor(crime), n)),
  factominer = with(factominer, list(
    loadings = plain(var$cor), cos2 = plain(var$cos2), contributions = plain(var$contrib),
    scores = plain(ind$coord), row_cos2 = plain(ind$cos2), row_contributions = plain(ind$contrib),
    supplementary_scores = plain(ind.sup$coord), supplementary_loadings = plain(quanti.sup$cor))),
  species = list(p_values = unname(apply(prcomp(iris[1:4], scale. = TRUE)$x, 2, function(x) anova(lm(x ~ iris[[5]]))[1, 5])),
                 eta_squared = c(species$quali.sup$eta2), means = plain(species$quali.sup$coord),
                 setosa_ellipse_size = unname(apply(ellipse, 2, function(x) diff(range(x))))),
  varimax = by_psych("varimax"),
  promax = list(loadings = plain(oblique$loadings), correlations = plain(phi),
                variances = unname(diag(phi %*% crossprod(oblique$loadings))),
                scores = plain(head(scale(crime) %*% solve(cor(crime), unclass(oblique$loadings) %*% phi)))),
  outliers = list(
    t2 = unname(mahalanobis(fit$x[, 1:2], c(0, 0), cov(fit$x[, 1:2]))), q = unname(rowSums(fit$x[, -(1:2)]^2)),
    t2_limit = (n - 1)^2 / n * qbeta(0.95, 1, (n - 3) / 2),
    t2_new_limit = 2 * (n^2 - 1) / (n * (n - 2)) * qf(0.95, 2, n - 2),
    q_limit = q_limit(0.05), q_extreme_limit = q_limit(0.05 / (2 * n))),
  noise = list(scaled = noise(rep(1, 7)), unscaled = noise(sapply(crime, sd))),
  bootstrap = list(scaled = resampled(TRUE), unscaled = resampled(FALSE))
), "tests/reference/pca.json", auto_unbox = TRUE, digits = NA)
