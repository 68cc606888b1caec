"""The works that the methods of `components`, `index`, `distances` and `segment` cite."""

from loadstone.studies.common.methods_section import Reference


def _work(authors: str, year: int, names: str, rest: str) -> Reference:
    return Reference(authors, year, f"{names} ({year}). {rest}.")


WORKS = (
    _work("Bartlett", 1950, "Bartlett, M. S.",
          "Tests of significance in factor analysis. British Journal of Psychology, Statistical Section, 3, 77–85"),
    _work("Caliński & Harabasz", 1974, "Caliński, T., & Harabasz, J.",
          "A dendrite method for cluster analysis. Communications in Statistics, 3, 1–27"),
    _work("Gower", 1966, "Gower, J. C.",
          "Some distance properties of latent root and vector methods used in multivariate analysis. "
          "Biometrika, 53, 325–338"),
    _work("Gower", 1971, "Gower, J. C.",
          "A general coefficient of similarity and some of its properties. Biometrics, 27, 857–871"),
    _work("Greenacre", 1984, "Greenacre, M. J.", "Theory and applications of correspondence analysis. Academic Press"),
    _work("Hennig", 2007, "Hennig, C.",
          "Cluster-wise assessment of cluster stability. Computational Statistics & Data Analysis, 52, 258–271"),
    _work("Horn", 1965, "Horn, J. L.",
          "A rationale and test for the number of factors in factor analysis. Psychometrika, 30, 179–185"),
    _work("Kaiser", 1970, "Kaiser, H. F.", "A second generation little jiffy. Psychometrika, 35, 401–415"),
    _work("Kogut & Singh", 1988, "Kogut, B., & Singh, H.",
          "The effect of national culture on the choice of entry mode. "
          "Journal of International Business Studies, 19, 411–432"),
    _work("Mahalanobis", 1936, "Mahalanobis, P. C.",
          "On the generalised distance in statistics. "
          "Proceedings of the National Institute of Sciences of India, 2, 49–55"),
    _work("OECD & JRC", 2008, "OECD & Joint Research Centre",
          "Handbook on constructing composite indicators: Methodology and user guide. OECD Publishing"),
    _work("Rousseeuw", 1987, "Rousseeuw, P. J.",
          "Silhouettes: A graphical aid to the interpretation and validation of cluster analysis. "
          "Journal of Computational and Applied Mathematics, 20, 53–65"),
    _work("Saisana et al.", 2005, "Saisana, M., Saltelli, A., & Tarantola, S.",
          "Uncertainty and sensitivity analysis techniques as tools for the quality assessment of composite "
          "indicators. Journal of the Royal Statistical Society, Series A, 168, 307–323"),
    _work("Ward", 1963, "Ward, J. H.",
          "Hierarchical grouping to optimize an objective function. "
          "Journal of the American Statistical Association, 58, 236–244"),
)  # fmt: skip
