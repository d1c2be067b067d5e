"""Languages that recall can tell apart and stem, and knows nothing more of."""

from recall.text.lang.words import word_set

STOP_WORDS = {
    "french": word_set("""
        a au aux avec c'est ce ces cette comme comment dans de des du elle en est et etait ete il
        ils je la le les leur mais ne nous on ont ou par pas plus pour pourquoi quand que quel
        quelle qui sa se ses son sont sur un une vous
    """),
    "german": word_set("""
        aber als am an auch auf aus bei das dass dem den der des die ein eine einem einen einer er
        es fur haben hat ich im in ist mit nach nicht noch oder sich sie sind uber um und von wann
        war warum was welche wer werden wie wir wird wo wurde zu zum zur
    """),
    "portuguese": word_set("""
        a ao aos as com como da das de do dos e ela ele em essa esse esta eu foi isso mais mas
        muito na nao nas no nos o onde os ou para pela pelo por qual quando que quem sao se sem seu
        sua tambem tem um uma voce
    """),
    "italian": word_set("""
        a abbiamo al alla anche che chi ci come con cosa da dal dei del della delle di dove e era
        gli ha hanno i il in la le lo ma nel nella non per perche piu quale quando questa questo si
        sono su sul un una
    """),
    "dutch": word_set("""
        aan als bij dat de deze die dit een en er hebben heeft het hij hoe ik in is maar met naar
        niet nog om ook op te uit van voor waar wanneer was wat we werd wie wij wordt ze zijn
    """),
    "russian": word_set("""
        а без бы был была были было в во вы где да для до его ее если же за и из или их к как когда
        кто ли мы на не но о об он она они от по почему при с со так то у уже что это я
    """),
}
