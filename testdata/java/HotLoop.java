/** Sums two arrays in a loop that C2 vectorizes: the worst case for a setting that delays or disables C2. */
public class HotLoop {
    public static void main(String[] args) {
        int[] sums = new int[4096], terms = new int[4096];
        java.util.Arrays.setAll(terms, index -> index);
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            addTerms(sums, terms);
        }
        System.out.println(sums[1]);
    }

    static void addTerms(int[] sums, int[] terms) {
        for (int index = 0; index < sums.length; index++) {
            sums[index] += terms[index];
        }
    }
}
