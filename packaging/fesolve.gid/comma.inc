*# Stands before each entry of a list, since a comma may not follow the last.
*if(entries>0)
    ,
*endif
*set var entries=operation(entries+1)
