/** No answer could be had. The message is a clause that is safe to show: "osv.example did not answer in time". */
export class NotScanned extends Error {}
